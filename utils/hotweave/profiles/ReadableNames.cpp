// A C++ name is folded while LLVM's demangler prints its syntax tree, because
// in the finished text a `<` may also be an operator. LLVM gives no tree for
// Rust, but Rust's names are regular enough to be folded as text.

#include "utils/hotweave/profiles/ReadableNames.h"
#include "profile/SameFunction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/ConvertUTF.h"
#include <optional>

using namespace llvm;
namespace itanium = llvm::itanium_demangle;

namespace hotweave {

/// A list this short, such as that of `pick<3>`, says more than it costs.
static constexpr size_t LongestList = 16;
static constexpr size_t LongestName = 100;
static constexpr StringLiteral Ellipsis = "…";

namespace {

/// Prints the tree of a C++ name in its short form.
class FoldingPrinter : public itanium::OutputBuffer {
public:
  ~FoldingPrinter() override { std::free(getBuffer()); }

  void printLeft(const itanium::Node &Part) override;
  void printRight(const itanium::Node &Part) override;

private:
  void printList(char Open, itanium::NodeArray Items, char Close);

  /// Printing stops at this position, since the list will be folded anyway.
  size_t Limit = SIZE_MAX;
};

} // namespace

void FoldingPrinter::printList(char Open, itanium::NodeArray Items,
                               char Close) {
  *this += Open;
  size_t Start = getCurrentPosition();
  // The demangler takes back a comma that nothing follows, so allow for one.
  itanium::ScopedOverride Bounded(
      Limit, std::min(Limit, Start + LongestList + strlen(", ")));
  Items.printWithComma(*this);
  if (getCurrentPosition() - Start > LongestList) {
    setCurrentPosition(Start);
    *this += Ellipsis;
  }
  *this += Close;
}

void FoldingPrinter::printLeft(const itanium::Node &Part) {
  if (getCurrentPosition() > Limit)
    return;
  switch (Part.getKind()) {
  case itanium::Node::KFunctionEncoding:
    return static_cast<const itanium::FunctionEncoding &>(Part)
        .getName()
        ->print(*this);
  case itanium::Node::KTemplateArgs:
    return static_cast<const itanium::TemplateArgs &>(Part).match(
        [&](itanium::NodeArray Items, auto) { printList('<', Items, '>'); });
  case itanium::Node::KAbiTagAttr:
    return printLeft(*static_cast<const itanium::AbiTagAttr &>(Part).Base);
  case itanium::Node::KClosureTypeName:
    return static_cast<const itanium::ClosureTypeName &>(Part).match(
        [&](auto, auto, auto, auto, std::string_view Number) {
          *this << "'lambda" << Number << "'";
        });
  case itanium::Node::KNestedName: {
    const auto &Nested = static_cast<const itanium::NestedName &>(Part);
    // No source code spells these namespaces out.
    constexpr std::array<std::string_view, 3> Unspelled = {
        "(anonymous namespace)", "__cxx11", "__1"};
    if (is_contained(Unspelled, Nested.Name->getBaseName()))
      return Nested.Qual->print(*this);
    if (Nested.Qual->getKind() == itanium::Node::KNameType &&
        is_contained(Unspelled, Nested.Qual->getBaseName()))
      return Nested.Name->print(*this);
    [[fallthrough]];
  }
  default:
    OutputBuffer::printLeft(Part);
  }
}

void FoldingPrinter::printRight(const itanium::Node &Part) {
  if (getCurrentPosition() > Limit)
    return;
  if (Part.getKind() != itanium::Node::KFunctionEncoding)
    return OutputBuffer::printRight(Part);
  printList('(',
            static_cast<const itanium::FunctionEncoding &>(Part).getParams(),
            ')');
}

static std::optional<std::string> shortCxxName(const std::string &Symbol) {
  ItaniumPartialDemangler Demangler;
  // The demangler also takes a bare type, and would turn `f` into `float`.
  if (!StringRef(Symbol).starts_with("_Z") ||
      Demangler.partialDemangle(Symbol.c_str()))
    return std::nullopt;
  FoldingPrinter Printer;
  return Demangler.finishDemangle(
      static_cast<itanium::OutputBuffer *>(&Printer));
}

/// The text that `$Code$` stands for in Rust's legacy mangling, if any.
static std::string rustEscape(StringRef Code) {
  std::string Text = StringSwitch<std::string>(Code)
                         .Case("SP", "@")
                         .Case("BP", "*")
                         .Case("RF", "&")
                         .Case("LT", "<")
                         .Case("GT", ">")
                         .Case("LP", "(")
                         .Case("RP", ")")
                         .Case("C", ",")
                         .Default("");
  if (UTF32 Point; Code.consume_front("u") && !Code.getAsInteger(16, Point))
    convertUTF32ToUTF8String(ArrayRef(Point), Text);
  return Text;
}

/// A legacy symbol is a C++ path whose parts have their punctuation escaped.
/// \p Path is what the C++ demangler makes of it.
static std::string unescapeRust(StringRef Path) {
  std::string Name;
  while (!Path.empty()) {
    // A part may not start with `$`, so it gets an underscore first.
    if (Path.starts_with("_$") && (Name.empty() || Name.back() == ':'))
      Path = Path.drop_front();
    auto [Code, Rest] = Path.drop_front().split('$');
    if (Path.consume_front("..")) {
      Name += "::";
    } else if (Path.consume_front(".$GT$")) {
      Name += "->";
    } else if (Path.front() == '$' && !rustEscape(Code).empty()) {
      Name += rustEscape(Code);
      Path = Rest;
    } else {
      Name += Path.front();
      Path = Path.drop_front();
    }
  }
  return Name;
}

static std::string rustName(StringRef Symbol) {
  // For the v0 mangling, removing the hashes demangles the name as well.
  std::string Steady = nameWithoutDrift(Symbol);
  return Symbol.starts_with("_R") ? Steady : unescapeRust(demangle(Steady));
}

namespace {

/// Folds a Rust name. Angle brackets hold either generic arguments, as in
/// `Vec<u8>`, or an impl, as in `<Type as Trait>::method`. A path inside either
/// is cut down to its last part, unless it is that of the impl's own type.
class RustFolder {
public:
  std::string fold(StringRef Rest);

private:
  struct Bracket {
    enum Kind { Arguments, OwnType, Trait } Holds;
    /// The position in Name just after the `<`.
    size_t Start;
  };

  void open(StringRef Inside);
  void close();
  void separatePath();

  std::string Name;
  std::vector<Bracket> Open;
};

} // namespace

static bool isInRustWord(char Each) {
  return isAlnum(Each) || Each == '_' || !isASCII(Each);
}

void RustFolder::open(StringRef Inside) {
  Bracket::Kind Holds = Name.empty() ? Bracket::OwnType : Bracket::Trait;
  if (!Name.empty() && !Inside.starts_with("impl ")) {
    // Only the v0 mangling has the `::` of a turbofish.
    if (StringRef(Name).ends_with("::"))
      Name.resize(Name.size() - 2);
    if (!Name.empty() && (isInRustWord(Name.back()) || Name.back() == '}'))
      Holds = Bracket::Arguments;
  }
  Name += '<';
  Open.push_back({Holds, Name.size()});
}

void RustFolder::close() {
  auto [Holds, Start] = Open.back();
  Open.pop_back();
  if (Holds == Bracket::Arguments && Name.size() - Start > LongestList)
    Name.replace(Start, std::string::npos, Ellipsis);
  // `<path::Type>::method` needs no brackets, though `<[T]>::method` does.
  if (Holds == Bracket::OwnType && isInRustWord(Name[Start]))
    Name.erase(0, 1);
  else
    Name += '>';
}

void RustFolder::separatePath() {
  bool KeepsPath = Open.empty() || Open.back().Holds == Bracket::OwnType;
  if (KeepsPath || !isInRustWord(Name.back())) {
    Name += "::";
    return;
  }
  while (isInRustWord(Name.back()))
    Name.pop_back();
}

std::string RustFolder::fold(StringRef Rest) {
  while (!Rest.empty()) {
    if (Rest.starts_with(" as ") && !Open.empty() &&
        Open.back().Holds == Bracket::OwnType)
      Open.back().Holds = Bracket::Trait;
    if (Rest.consume_front("<")) {
      open(Rest);
    } else if (!Open.empty() && Rest.consume_front(">")) {
      close();
    } else if (!Rest.starts_with("::<") && Rest.consume_front("::")) {
      separatePath();
    } else {
      // The arrow of a function's type and a quoted character are no brackets.
      bool IsQuoted = Rest.starts_with("'<'") || Rest.starts_with("'>'");
      size_t Length = IsQuoted ? 3 : Rest.starts_with("->") ? 2 : 1;
      Name += Rest.take_front(Length);
      Rest = Rest.drop_front(Length);
    }
  }
  return std::move(Name);
}

/// Keeps the end of a long name, since that is the function's own part of it.
static std::string clipped(StringRef Name) {
  if (Name.size() <= LongestName)
    return Name.str();
  auto ContinuesCharacter = [](char Byte) { return (Byte & 0xC0) == 0x80; };
  return (Ellipsis + Name.take_back(LongestName).drop_while(ContinuesCharacter))
      .str();
}

std::string wholeName(StringRef Symbol) {
  return isRust(Symbol) ? rustName(Symbol) : demangle(Symbol);
}

std::string steadyName(StringRef Symbol) {
  return isRust(Symbol) ? rustName(Symbol) : demangle(nameWithoutDrift(Symbol));
}

std::string shortName(StringRef Symbol) {
  if (isRust(Symbol))
    return clipped(RustFolder().fold(rustName(Symbol)));
  std::string Steady = nameWithoutDrift(Symbol);
  if (std::optional<std::string> Cxx = shortCxxName(Steady))
    return clipped(*Cxx);
  return clipped(demangle(Steady));
}

} // namespace hotweave
