// Fuzzes what is ours around libyaml: recovery, fields, sums and conversion.

#include "profile/formats/yaml/YamlSum.h"
#include "profile/formats/yaml/YamlToRaw.h"
#include "test/fuzz/Harness.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace hotweave;
using namespace hotweave::fuzz;

static std::string mergeAlone(YamlProfile Whole) {
  YamlSum Sum;
  Sum.add(std::move(Whole), 1, "input");
  std::string Text;
  raw_string_ostream Out(Text);
  writeYaml(std::move(Sum).finish().Sum, Out);
  return Text;
}

static Error checkProfile(YamlProfile Whole) {
  static auto Decoder = ExitOnError()(Disassembler::create(program()));
  if (auto Converted =
          expectedToOptional(convertYaml(Whole, program(), *Decoder)))
    checkedFdata(Converted->Raw);

  std::string Text = mergeAlone(std::move(Whole)), Again;
  TextInput Written(Text);
  Error Result = readYaml(Written.Lines, [&](YamlProfile Next) {
    Again += mergeAlone(std::move(Next));
    return Error::success();
  });
  require(!errorToBool(std::move(Result)) && Written.Damage.total() == 0,
          "this YAML is sound:\n" + Text);
  require(Again == Text, "this YAML reads back:\n" + Text + Again);
  return Error::success();
}

/// The functions of \p Text; nothing if it is damaged.
static std::optional<std::string> soundFunctions(StringRef Text) {
  TextInput Input(Text);
  std::string Written;
  Error Result = readYaml(Input.Lines, [&](YamlProfile Whole) {
    Written += mergeAlone({{}, std::move(Whole.Functions)});
    return Error::success();
  });
  if (errorToBool(std::move(Result)) || Input.Damage.total() != 0)
    return std::nullopt;
  return Written;
}

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  StringRef Text(Data, Size);
  TextInput Input(Text);
  consumeError(readYaml(Input.Lines, checkProfile));

  // A blank line leaves the whole list to libyaml.
  constexpr StringLiteral Opening = "\nfunctions:\n";
  if (auto [Before, After] = Text.split(Opening); !After.empty())
    require(soundFunctions(Text) ==
                soundFunctions((Before + Opening + "\n" + After).str()),
            "parsePlainEntry agrees with libyaml");
  return 0;
}
