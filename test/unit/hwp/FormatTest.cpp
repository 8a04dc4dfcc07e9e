// The stored form: what must read back, and what must be refused.

#include "profile/support/Cursor.h"
#include "test/unit/hwp/Examples.h"
#include "test/unit/hwp/HandMadeFile.h"
#include <gtest/gtest.h>
#include <thread>

using namespace llvm;
using namespace hotweave;
using namespace hotweave::test;

namespace {

testing::AssertionResult isRefused(StringRef Bytes, StringRef Cause = "",
                                   const HwpLimits &Limits = {}) {
  std::string Got = readBack(Bytes, Limits);
  if (StringRef(Got).starts_with("p.hwp: ") && StringRef(Got).contains(Cause))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << Got;
}

std::string goldenBytes() {
  ExitOnError Check(HOTWEAVE_GOLDEN_HWP ": ");
  return Check(errorOrToExpected(MemoryBuffer::getFile(HOTWEAVE_GOLDEN_HWP)))
      ->getBuffer()
      .str();
}

std::string fileWith(const std::string &Field, const std::string &Bytes) {
  HandMadeFile File;
  File.Replaced[Field] = Bytes;
  return File.bytes();
}

/// A file less what depends on the release of zstd.
std::string decompressed(StringRef Bytes) {
  Cursor File(Bytes);
  std::string Header = File.bytes(9).str();
  Cursor Body(File.blob());
  EXPECT_EQ(Body.number(), 1u);
  Cursor Table(Body.blob());
  uint64_t Length = Table.number();
  SmallVector<uint8_t> Names;
  cantFail(compression::zstd::decompress(arrayRefFromStringRef(Table.blob()),
                                         Names, Length));
  return Header + toStringRef(Names).str() + Body.rest().str();
}

TEST(Golden, ReadsAsItAlwaysHas) {
  EXPECT_EQ(readBack(goldenBytes()), describe(goldenProfile()));
}

TEST(Golden, IsWhatTheWriterStillWrites) {
  EXPECT_EQ(decompressed(toBytes(goldenProfile())),
            decompressed(goldenBytes()));
}

TEST(Format, IsAsDocumented) {
  EXPECT_EQ(HandMadeFile().bytes(), toBytes(HandMadeFile::contents()));
  EXPECT_EQ(readBack(HandMadeFile().bytes()),
            describe(HandMadeFile::contents()));
}

TEST(Format, HoldsAnEmptyProfile) { EXPECT_EQ(readBack(toBytes({})), ""); }

TEST(Format, HoldsTheLargestValueInEveryField) {
  constexpr uint64_t M = MaxCount;
  Profile Bound = HandMadeFile::contents();
  FunctionProfile &F = Bound.Functions[0];
  F.Flags = F.EntryCount = F.EntryEstimate = M;
  F.Blocks = {{M, M, M, M, M, {{M, M, M, M}}, {{M, F.Name, M}}, {{M, M}}}};
  EXPECT_EQ(readBack(toBytes(Bound)), describe(Bound));
}

TEST(Format, TheLargestValueInAnyOneFieldIsKeptOrRefused) {
  HandMadeFile Plain;
  Plain.bytes();
  for (const std::string &Field : Plain.Fields) {
    std::string Bytes = fileWith(Field, uleb(MaxCount));
    if (Field[0] == '=')
      EXPECT_TRUE(StringRef(readBack(Bytes)).contains("<18446744073709551615>"))
          << Field;
    else
      EXPECT_TRUE(isRefused(Bytes)) << Field;
  }
}

TEST(Format, BothLengthsOfTheNameTableAtTheirLargest) {
  EXPECT_TRUE(
      isRefused(fileWith("plain length", uleb(MaxCount)),
                "18446744073709551615 bytes exceed the limit of 268435456"));
  HandMadeFile File;
  File.Replaced = {{"plain length", uleb(MaxCount)},
                   {"compressed length", uleb(MaxCount)}};
  EXPECT_TRUE(isRefused(
      File.bytes(),
      "name table: a length of 18446744073709551615 runs past the end"));
}

TEST(Damage, IntegersBeyond64Bits) {
  for (const std::string &Bytes :
       {std::string(9, '\xff') + '\x02', std::string(10, '\x80') + '\0'})
    EXPECT_TRUE(isRefused(fileWith("=size", Bytes), "exceeds 64 bits"));
}

TEST(Damage, EveryCut) {
  std::string Bytes = goldenBytes();
  EXPECT_TRUE(isRefused("", "empty"));
  for (size_t Length = 1; Length < Bytes.size(); ++Length) {
    EXPECT_TRUE(looksLikeHwp(Bytes.substr(0, Length))) << Length;
    EXPECT_TRUE(isRefused(Bytes.substr(0, Length), "cut short")) << Length;
  }
}

TEST(Damage, EveryAlteredByteIsRefusedOnOpening) {
  const std::string Bytes = goldenBytes();
  for (size_t At = 0; At < Bytes.size(); ++At)
    for (int Flip = 1; Flip < 256; ++Flip) {
      std::string Altered = Bytes;
      Altered[At] = char(Altered[At] ^ Flip);
      ASSERT_TRUE(errorToBool(openBytes(Altered).takeError())) << At;
    }
}

TEST(Damage, UnderAValidChecksumIsRefusedOrReadsAsAProfile) {
  const std::string Bytes = StringRef(goldenBytes()).drop_back(8).str();
  for (size_t At = 0; At < Bytes.size(); ++At)
    for (char Value :
         {'\x00', '\x01', '\x02', '\x10', '\x7f', '\x80', '\xff'}) {
      std::string Altered = Bytes;
      Altered[At] = Value;
      std::string Got = readBack(withChecksum(Altered));
      StringRef Text = Got;
      ASSERT_TRUE(Text.starts_with("p.hwp: ") || Text.count("function <") == 2)
          << At;
    }
}

TEST(Damage, IsExplained) {
  std::string Bytes = goldenBytes();
  EXPECT_TRUE(isRefused("1 main 0 1 f 0 0 1\n", "not a .hwp file"));
  EXPECT_TRUE(isRefused(Bytes + Bytes, "longer than its header says"));
  EXPECT_TRUE(isRefused(std::string(Bytes).erase(4, 1), "copied as text"));
  EXPECT_TRUE(isRefused(std::string(Bytes).replace(40, 2, "??"), "checksum"));
  EXPECT_TRUE(isRefused(fileWith("version", uleb(2)), "version 2 is not"));
  EXPECT_TRUE(
      isRefused(fileWith("origin tag", uleb(2)), "section 3 is missing"));
  EXPECT_TRUE(
      isRefused(fileWith("origin tag", uleb(1)), "section 1 occurs twice"));
  EXPECT_TRUE(isRefused(fileWith("plain length", uleb(5)), "zstd"));
  EXPECT_TRUE(
      isRefused(fileWith("plain length", uleb(500)), "shorter than stated"));
  EXPECT_TRUE(isRefused(fileWith("callee name", uleb(7)),
                        "function 'f': name 7 is not"));
  EXPECT_TRUE(
      isRefused(fileWith("fingerprint", uleb(0)), "not the one in the index"));
  HandMadeFile Unsorted;
  std::swap(Unsorted.Names[1], Unsorted.Names[2]);
  EXPECT_TRUE(isRefused(Unsorted.bytes(), "out of order"));
}

TEST(Extensions, AreSkippedIfEvenAndRefusedIfOdd) {
  for (auto Place :
       {&HandMadeFile::ExtraSections, &HandMadeFile::ExtraFields}) {
    HandMadeFile File;
    File.*Place = uleb(2) + uleb(3) + "new" + uleb(MaxCount - 1) + uleb(0);
    EXPECT_EQ(readBack(File.bytes()), describe(HandMadeFile::contents()));
    File.*Place = uleb(9) + uleb(3) + "new";
    EXPECT_TRUE(isRefused(File.bytes(), "part 9 needs a newer Hotweave"));
    File.*Place = uleb(2) + uleb(MaxCount);
    EXPECT_TRUE(isRefused(File.bytes(), "runs past the end"));
  }
}

TEST(Limits, ReaderAndWriterDrawTheSameLine) {
  Profile Bound = goldenProfile();
  std::string Bytes = toBytes(Bound);
  for (auto Limit : {&HwpLimits::NameTableBytes, &HwpLimits::Names,
                     &HwpLimits::SpelledBytes}) {
    HwpLimits Limits;
    for (Limits.*Limit = 0; errorToBool(checkHwpLimits(Bound, Limits));
         ++(Limits.*Limit))
      ASSERT_TRUE(isRefused(Bytes, "exceed the limit", Limits));
    EXPECT_GT(Limits.*Limit, 0u);
    EXPECT_EQ(readBack(Bytes, Limits), describe(Bound));
  }
}

TEST(Limits, RepeatsOfOneLongNameCannotFillMemory) {
  Profile Bound = HandMadeFile::contents();
  Bound.Functions[0].Name.Name.assign(1 << 20, 'x');
  Bound.Functions[0].Aliases.assign(3, Bound.Functions[0].Name);
  std::string Bytes = toBytes(Bound);
  ASSERT_LT(Bytes.size(), 1000u);
  HwpLimits Limits;
  Limits.SpelledBytes = 3 << 20;
  EXPECT_TRUE(isRefused(Bytes, "counting repeats", Limits));
}

TEST(Index, FindsNamesAndAliases) {
  Profile Bound = goldenProfile();
  FunctionProfile Namesake = Bound.Functions[0];
  Namesake.Name.Source = "b.c";
  Namesake.Aliases = {{"helper", "c.c"}, {"start", "b.c"}};
  Bound.Functions.insert(Bound.Functions.begin() + 1, Namesake);
  std::unique_ptr<HwpReader> Reader = cantFail(openBytes(toBytes(Bound)));
  using Positions = std::vector<size_t>;
  EXPECT_EQ(Reader->find("helper"), Positions({0, 1}));
  EXPECT_EQ(Reader->find("main"), Positions({2}));
  EXPECT_EQ(Reader->find("start"), Positions({1, 2}));
  for (const char *Absent : {"", "a.c", "mai", "zzz"})
    EXPECT_EQ(Reader->find(Absent), Positions());

  ASSERT_EQ(Reader->index().size(), 3u);
  const HwpReader::Entry &Main = Reader->index()[2];
  EXPECT_EQ(Main.Name.Name, "main");
  EXPECT_EQ(Main.File, "main.c");
  EXPECT_EQ(Main.BlockCount, 3u);
  EXPECT_EQ(Main.GraphHash, Bound.Functions[2].graphHash());
}

TEST(Index, OpeningDecodesNoFunction) {
  std::unique_ptr<HwpReader> Reader =
      cantFail(openBytes(fileWith("calls", uleb(99))));
  EXPECT_EQ(Reader->find("f").size(), 1u);
  EXPECT_TRUE(errorToBool(Reader->read(0).takeError()));
}

TEST(Reader, ChecksumIdentifiesTheContents) {
  Profile Bound = goldenProfile();
  auto Checksum = [&] {
    return cantFail(openBytes(toBytes(Bound)))->checksum();
  };
  uint64_t Before = Checksum();
  EXPECT_EQ(Checksum(), Before);
  ++Bound.Functions[1].EntryCount;
  EXPECT_NE(Checksum(), Before);
}

TEST(Reader, ServesManyThreads) {
  std::unique_ptr<HwpReader> Reader = cantFail(openBytes(goldenBytes()));
  std::thread Threads[4];
  for (std::thread &Thread : Threads)
    Thread = std::thread([&] {
      size_t Position = Reader->find(Reader->index().back().Name.Name).at(0);
      EXPECT_EQ(cantFail(Reader->read(Position)).EntryCount, 1000u);
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

} // namespace
