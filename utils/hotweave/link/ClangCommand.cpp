#include "utils/hotweave/link/ClangCommand.h"
#include "profile/support/LinkerArguments.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace llvm::opt;
using namespace clang::options;

namespace hotweave {

/// \p List has a space between words.
static bool isAmong(StringRef Word, StringRef List) {
  return is_contained(split(List, ' '), Word);
}

static bool makesNoCode(const ArgList &Options) {
  const Arg *Action = Options.getLastArg(OPT_Action_Group);
  bool Prints = any_of(Options, [](const Arg *Each) {
    return Each->getOption().getName().starts_with("print-");
  });
  return Prints || (Action && !Action->getOption().matches(OPT_c)) ||
         Options.hasArg(OPT__HASH_HASH_HASH, OPT_E, OPT_M, OPT_MM, OPT_S,
                        OPT_fsyntax_only, OPT_emit_llvm, OPT_emit_ast,
                        OPT__analyze, OPT__precompile, OPT_emit_static_lib,
                        OPT_dumpmachine, OPT_dumpversion, OPT_help,
                        OPT__version, OPT__DASH_DASH, OPT_UNKNOWN);
}

bool isSupportedTarget(StringRef Name) {
  Triple Target(Triple::normalize(Name));
  return Target.isOSLinux() && !Target.isX32() && !Target.isAndroid() &&
         (Target.getArch() == Triple::x86_64 ||
          Target.getArch() == Triple::aarch64);
}

static bool isForSupportedMachine(const ArgList &Options) {
  const Arg *Width = Options.getLastArg(OPT_m16, OPT_m32, OPT_mx32, OPT_m64);
  if (Width && !Width->getOption().matches(OPT_m64))
    return false;
  return !Options.hasArg(OPT_target) ||
         isSupportedTarget(Options.getLastArgValue(OPT_target));
}

static bool optimizes(const ArgList &Options) {
  const Arg *Level = Options.getLastArg(OPT_O_Group);
  return Level && !Level->getOption().matches(OPT_O0) &&
         !Level->containsValue("0");
}

/// Under LTO the linker generates the code, and it would not see these options.
static bool needsOwnAssembler(const ArgList &Options) {
  auto DefinesOrIncludes = [](const Arg *Each) {
    return any_of(Each->getValues(), [](StringRef Word) {
      return optionName(Word) == "defsym" || Word.starts_with("-I");
    });
  };
  return !Options.hasFlag(OPT_fintegrated_as, OPT_fno_integrated_as, true) ||
         Options.hasArg(OPT_save_temps_EQ, OPT_fembed_bitcode_EQ) ||
         any_of(Options.filtered(OPT_Wa_COMMA, OPT_Xassembler),
                DefinesOrIncludes);
}

/// \p Language is the value of the last `-x`.
static void addInput(StringRef Path, StringRef Language,
                     ClangCommand &Command) {
  StringRef Suffix = sys::path::extension(Path);
  bool GoesBySuffix = Language.empty() || Language == "none";
  if (GoesBySuffix ? isAmong(Suffix, ".H .h .hh .hpp .hxx")
                   : Language.ends_with("-header"))
    return;
  bool IsSource =
      GoesBySuffix ? isAmong(Suffix, ".C .CC .CPP .CXX .M .c .c++ .cc .cp .cpp "
                                     ".cppm .cxx .i .ii .m .mm")
                   : !Language.starts_with("assembler");
  (IsSource ? Command.Sources : Command.OtherInputs).push_back(Path.str());
}

/// rustc names the folder of an lld of its own, which cannot load a plugin.
static bool choosesLinker(const Arg &Each) {
  const Option &Kind = Each.getOption();
  return Kind.matches(OPT_fuse_ld_EQ) || Kind.matches(OPT_ld_path_EQ) ||
         (Kind.matches(OPT_B) &&
          StringRef(Each.getValue()).ends_with("/gcc-ld"));
}

/// Fills in the arguments and the inputs. Returns the words for the linker.
static Expected<Words> readArguments(const InputArgList &Options,
                                     ClangCommand &Command) {
  SmallVector<const Arg *> All(Options.begin(), Options.end());
  Words ForLinker;
  StringRef Language;
  for (auto [Number, Each] : enumerate(All)) {
    const Option &Kind = Each->getOption();
    if (Kind.matches(OPT_Wl_COMMA) || Kind.matches(OPT_Xlinker)) {
      Expected<Words> Values = expandResponseFiles(
          Words(Each->getValues().begin(), Each->getValues().end()));
      if (!Values)
        return Values.takeError();
      for (const std::string &Word : *Values) {
        ForLinker.push_back(Word);
        if (!stripsSymbols(Word))
          append_values(Command.Arguments, "-Xlinker", Word);
      }
      continue;
    }
    if (Kind.matches(OPT_s) || choosesLinker(*Each))
      continue;
    if (Kind.matches(OPT_x))
      Language = Each->getValue();
    else if (Kind.matches(OPT_INPUT))
      addInput(Each->getValue(), Language, Command);
    unsigned End = Number + 1 < All.size() ? All[Number + 1]->getIndex()
                                           : Options.getNumInputArgStrings();
    for (unsigned Index = Each->getIndex(); Index < End; ++Index)
      Command.Arguments.push_back(Options.getArgString(Index));
  }
  return ForLinker;
}

static ClangCommand::Kind actionOf(const ArgList &Options,
                                   const Words &ForLinker,
                                   const ClangCommand &Command) {
  // A pipe can be read only once, and Hotweave may run the command twice.
  bool ReadsFiles =
      all_of(concat<const std::string>(Command.Sources, Command.OtherInputs),
             [](StringRef Path) { return sys::fs::is_regular_file(Path); });
  bool WritesFile = sys::fs::exists(Command.Output)
                        ? sys::fs::is_regular_file(Command.Output)
                        : Command.Output != "-";
  if (makesNoCode(Options) || !isForSupportedMachine(Options) || !ReadsFiles ||
      !WritesFile)
    return ClangCommand::Other;
  if (Options.hasArg(OPT_c))
    return Command.Sources.empty() ? ClangCommand::Other
                                   : ClangCommand::Compile;
  bool HasInputs = !Command.Sources.empty() || !Command.OtherInputs.empty() ||
                   Options.hasArg(OPT_l) ||
                   any_of(ForLinker, isObjectOrArchive);
  if (!HasInputs ||
      !lastOption(ForLinker, {"help", "oformat", "version"}).empty())
    return ClangCommand::Other;
  bool IsPartial =
      Options.hasArg(OPT_r) ||
      !lastOption(ForLinker, {"Ur", "i", "r", "relocatable"}).empty();
  return IsPartial ? ClangCommand::PartialLink : ClangCommand::Link;
}

Expected<ClangCommand> ClangCommand::parse(ArrayRef<std::string> Given) {
  Expected<Words> Expanded = expandResponseFiles(Given);
  if (!Expanded)
    return Expanded.takeError();
  SmallVector<const char *> Strings;
  for (const std::string &Word : *Expanded)
    Strings.push_back(Word.c_str());
  unsigned MissingAt = 0, MissingValues = 0;
  InputArgList Options = clang::getDriverOptTable().ParseArgs(
      Strings, MissingAt, MissingValues, Visibility(ClangOption));

  ClangCommand Command;
  Expected<Words> ForLinker = readArguments(Options, Command);
  if (!ForLinker)
    return ForLinker.takeError();
  Command.Output = Options.getLastArgValue(OPT_o);
  if (!Options.hasArg(OPT_c)) {
    // Clang puts its own `-o` first in the linker's command, so another wins.
    if (std::string Named = linkerOutput(*ForLinker); !Named.empty())
      Command.Output = Named;
    if (Command.Output.empty())
      Command.Output = "a.out";
  }
  Command.Optimizes = optimizes(Options);
  Command.Strips = Options.hasArg(OPT_s) || any_of(*ForLinker, stripsSymbols);
  Command.ChoosesLinker = Options.hasArg(OPT_fuse_ld_EQ, OPT_ld_path_EQ);
  Command.DecidesOnLto =
      Options.hasArg(OPT_flto_EQ, OPT_fno_lto) || needsOwnAssembler(Options);
  if (MissingValues == 0)
    Command.Action = actionOf(Options, *ForLinker, Command);
  return Command;
}

std::string ClangCommand::objectFor(StringRef Source) const {
  return Output.empty() ? sys::path::stem(Source).str() + ".o" : Output;
}

} // namespace hotweave
