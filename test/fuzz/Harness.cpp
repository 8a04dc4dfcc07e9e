#include "test/fuzz/Harness.h"
#include "profile/formats/Fdata.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace hotweave::fuzz {

void require(bool Holds, const Twine &Claim) {
  if (!Holds)
    reportFatalInternalError("not true: " + Claim);
}

const Binary &program() {
  static auto File = ExitOnError()(Binary::open(HOTWEAVE_FUZZ_PROGRAM));
  return *File;
}

static std::string toFdata(const RawProfile &Raw) {
  std::string Text;
  raw_string_ostream Out(Text);
  return errorToBool(writeFdata(Raw, Out)) ? "" : Text;
}

std::string checkedFdata(const RawProfile &Raw) {
  std::string Text = toFdata(Raw);
  TextInput Written(Text);
  RawProfile Again;
  require(!errorToBool(readFdata(Written.Lines, Again).takeError()) &&
              Written.Damage.total() == 0,
          "this fdata is sound:\n" + Text);
  require(toFdata(Again) == Text, "this fdata reads back:\n" + Text);
  return Text;
}

void readAddresses(StringRef Text, AddressReader Read) {
  TextInput Bare(Text), Bound(Text);
  RawProfile Unused, Raw;
  consumeError(Read(Bare.Lines, nullptr, Unused).takeError());
  require(Unused.empty(), "without a binary nothing is counted");
  if (!errorToBool(Read(Bound.Lines, &program(), Raw).takeError()))
    checkedFdata(Raw);
}

} // namespace hotweave::fuzz
