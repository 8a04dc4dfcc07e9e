#include "utils/hotweave/profiles/ReadableNames.h"
#include "llvm/Support/JSON.h"
#include <gtest/gtest.h>
#include <random>

using namespace hotweave;

namespace {

struct Example {
  const char *Symbol, *Short;
};

const Example Cxx[] = {
    {"_Z4pickILi3EEvi", "pick<3>(int)"},
    {"_ZNSt6vectorIiSaIiEE17_M_realloc_insertIJRKiEEEvN9__gnu_cxx17__normal_"
     "iteratorIPiS1_EEDpOT_",
     "std::vector<…>::_M_realloc_insert<int const&>(…)"},
    // Operators have brackets that are no lists.
    {"_ZlsRSoRK20SomethingToBePrinted", "operator<<(…)"},
    {"_ZNK3BoxI22AVeryLongTypeOfContentEptEv", "Box<…>::operator->()"},
    {"_ZNK3BoxI22AVeryLongTypeOfContentEgtEi", "Box<…>::operator>(int)"},
    {"_ZNK4LessclERK8LongNameS2_", "Less::operator()(…)"},
    // A function that returns a pointer to a function.
    {"_Z6chooseIiEPFvlET_", "choose<int>(int)"},
    {"_ZZ3runRK17SettingsOfThisRunENKUlRK8LongNameS4_E0_clES4_S4_",
     "run(…)::'lambda0'::operator()(…)"},
    {"_ZN12_GLOBAL__N_16Parser4nameB5cxx11Ev", "Parser::name()"},
    {"_ZN4tool12_GLOBAL__N_14stepEv", "tool::step()"},
    {"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm",
     "std::basic_string<…>::_M_create(…)"},
    {"_ZThn8_N5Shape4drawERK20SomethingToBePrinted",
     "non-virtual thunk to Shape::draw(…)"},
    // The first parameter alone would just fit.
    {"_Z1f16SixteenLettersXXi", "f(…)"},
    {"_Z1f16SixteenLettersXX", "f(SixteenLettersXX)"},
    {"_Z4stepv.cold", "step() (.cold)"},
    {"_ZL4stepv.__uniq.1234567890", "step()"},
};

const Example Rust[] = {
    {"_ZN4demo5parse17h0123456789abcdefE", "demo::parse"},
    {"_RNvCs1234_4demo5parse", "demo::parse"},
    {"_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$"
     "GT$4drop17h0123456789abcdefE",
     "<alloc::vec::Vec<T,A> as Drop>::drop"},
    {"_RNvXCs1_4demoINtNtCs2_5alloc3vec3VechENtNtCs3_4core3ops4Drop4drop",
     "<alloc::vec::Vec<u8> as Drop>::drop"},
    {"_ZN5alloc3vec12Vec$LT$T$GT$4push17h0123456789abcdefE",
     "alloc::vec::Vec<T>::push"},
    {"_RNvMCs1_4demoINtNtCs2_5alloc3vec3VechE4push",
     "alloc::vec::Vec<u8>::push"},
    {"_RNvMCs1_4demoSh4sort", "<[u8]>::sort"},
    {"_ZN4core5slice29_$LT$impl$u20$$u5b$T$u5d$$GT$4sort17h0123456789abcdefE",
     "core::slice::<impl [T]>::sort"},
    {"_ZN4demo4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
     "demo::main::{{closure}}"},
    {"_RINvCs1_4demo4dropNtB2_22AVeryLongTypeOfContentE", "demo::drop<…>"},
    {"_RINvCs1_4demo4dropNtB2_5TokenE", "demo::drop<Token>"},
    // The `>` of an arrow, and that of a character, close nothing.
    {"_RINvCs1_4demo4callFmEhE", "demo::call<fn(u32) -> u8>"},
    {"_ZN4demo42call$LT$fn$LP$u32$RP$$u20$.$GT$$u20$u8$GT$17h0123456789abcdefE",
     "demo::call<fn(u32) -> u8>"},
    {"_RINvCs1_4demo4findKc3e_E", "demo::find<'>'>"},
};

TEST(ReadableNames, FoldsCxx) {
  for (auto [Symbol, Short] : Cxx)
    EXPECT_EQ(shortName(Symbol), Short);
}

TEST(ReadableNames, FoldsRustInBothManglings) {
  for (auto [Symbol, Short] : Rust)
    EXPECT_EQ(shortName(Symbol), Short);
}

TEST(ReadableNames, WholeNamesLoseNothingButHashes) {
  EXPECT_EQ(wholeName("_ZNK4LessclERK8LongNameS2_"),
            "Less::operator()(LongName const&, LongName const&) const");
  EXPECT_EQ(wholeName(Rust[2].Symbol),
            "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop");
  EXPECT_EQ(wholeName("_ZN4demo10gr$uf6$sse17h0123456789abcdefE"),
            "demo::grösse");
}

TEST(ReadableNames, OtherSymbolsAreTheirOwnNames) {
  // `f` and `Pi` are also the manglings of `float` and `int*`.
  for (const char *Symbol :
       {"", "f", "Pi", "main", "_Z", "_Rx", "a<b", "$LT$"}) {
    EXPECT_EQ(wholeName(Symbol), Symbol);
    EXPECT_EQ(shortName(Symbol), Symbol);
  }
}

TEST(ReadableNames, ALongNameKeepsItsEndInWholeCharacters) {
  std::string Symbol;
  for (int I = 0; I < 200; ++I)
    Symbol += "é";
  std::string Short = shortName(Symbol + "end");
  EXPECT_LT(Short.size(), 110U);
  EXPECT_TRUE(llvm::json::isUTF8(Short));
  EXPECT_TRUE(llvm::StringRef(Short).starts_with("…é"));
  EXPECT_TRUE(llvm::StringRef(Short).ends_with("éend"));
}

TEST(ReadableNames, AnyDamagedSymbolHasAShortName) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): each run must be the same.
  std::mt19937 Random(1);
  constexpr llvm::StringLiteral Letters = "<>$.:_EINS019ul";
  for (llvm::ArrayRef<Example> Examples :
       {llvm::ArrayRef(Cxx), llvm::ArrayRef(Rust)})
    for (const Example &Each : Examples)
      for (int Round = 0; Round < 300; ++Round) {
        std::string Symbol = Each.Symbol;
        for (int Edit = 0; Edit <= Round % 3; ++Edit)
          Symbol[Random() % Symbol.size()] = Letters[Random() % Letters.size()];
        EXPECT_LT(shortName(Symbol).size(), 110U) << Symbol;
      }
}

} // namespace
