#include "utils/hotweave/project/ClangCommand.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace hotweave {

/// \p List has a space between words.
static bool isAmong(StringRef Word, StringRef List) {
  return is_contained(split(List, ' '), Word);
}

static bool takesValue(StringRef Option) {
  return isAmong(
      Option,
      "-A -B -D -F -I -L -MF -MJ -MQ -MT -T -U -Xanalyzer -Xassembler -Xclang "
      "-Xlinker -Xpreprocessor -arch -cxx-isystem -dumpdir -e -idirafter "
      "-imacros -include -include-pch -iprefix -iquote -isysroot -isystem "
      "-isystem-after -ivfsoverlay -iwithprefix -iwithprefixbefore "
      "-iwithsysroot -l -mllvm -o -resource-dir -rpath -target -u -x -z "
      "--config --output --param --serialize-diagnostics --sysroot");
}

static bool makesNoCode(StringRef Option) {
  return Option.starts_with("-print-") || Option.starts_with("--print-") ||
         isAmong(Option, "-### -E -M -MM -S -cc1 -cc1as -dumpmachine "
                         "-dumpversion -emit-ast -emit-llvm -fsyntax-only "
                         "-help -- --analyze --emit-static-lib --help "
                         "--precompile --version");
}

/// These are the linker's options, without their dashes.
static bool namesScript(StringRef Option) {
  return isAmong(Option, "T call-graph-ordering-file dynamic-list "
                         "export-dynamic-symbol-list retain-symbols-file "
                         "script symbol-ordering-file version-script");
}

static bool isObjectOrArchive(StringRef Path) {
  file_magic Magic;
  return sys::fs::is_regular_file(Path) && !identify_magic(Path, Magic) &&
         (Magic == file_magic::elf_relocatable ||
          Magic == file_magic::bitcode || Magic == file_magic::archive);
}

static bool isSharedLibrary(StringRef Path) {
  file_magic Magic;
  return sys::fs::is_regular_file(Path) && !identify_magic(Path, Magic) &&
         Magic == file_magic::elf_shared_object;
}

static bool isForOurMachines(StringRef Target) {
  Triple Parsed(Triple::normalize(Target));
  return Parsed.isOSLinux() && (Parsed.getArch() == Triple::x86_64 ||
                                Parsed.getArch() == Triple::aarch64);
}

namespace {

class Parser {
public:
  ClangCommand parse(ArrayRef<const char *> Given);

private:
  void addOption(StringRef Option);
  void addOption(StringRef Option, StringRef Value);
  void addFile(StringRef Path);
  void addLinkerWord(StringRef Word);
  /// These concern the last argument.
  void noteInput(ClangCommand::Input::Kind Type, StringRef Path);
  void noteLibraryOption(StringRef Option);
  void findArchives();
  ClangCommand::Kind action() const;

  struct Library {
    size_t Position;
    std::string Name;
    bool IsStatic;
  };

  ClangCommand Command;
  std::vector<Library> Libraries;
  Words LibraryFolders;
  std::string Language, LastLinkerOption;
  bool IsOther = false, Compiles = false, IsPlain = false;
  bool GivesLinkerWork = false, WantsArchives = false;
};

} // namespace

void Parser::noteInput(ClangCommand::Input::Kind Type, StringRef Path) {
  StringRef Word = Command.Arguments.back();
  Command.Inputs.push_back({Type, Command.Arguments.size() - 1, Path.str(),
                            Word.drop_back(Path.size()).str()});
}

void Parser::noteLibraryOption(StringRef Option) {
  if (Option.consume_front("-L")) {
    LibraryFolders.push_back(Option.str());
  } else if (Option.consume_front("-l")) {
    GivesLinkerWork = true;
    Libraries.push_back(
        {Command.Arguments.size() - 1, Option.str(), WantsArchives});
  }
}

void Parser::addLinkerWord(StringRef Word) {
  GivesLinkerWork = true;
  StringRef Option = Word.starts_with("-") ? Word.ltrim('-') : "";
  std::string Before = std::exchange(LastLinkerOption, Option.str());
  if (isAmong(Option, "s strip-all")) {
    Command.Strips = true;
    return;
  }
  append_values(Command.Arguments, "-Xlinker", Word.str());
  auto [Name, Value] = Option.split('=');
  if (namesScript(Before))
    noteInput(ClangCommand::Input::Script, Word);
  else if (namesScript(Name) && !Value.empty())
    noteInput(ClangCommand::Input::Script, Value);
  else if (Option.empty() && isObjectOrArchive(Word))
    noteInput(ClangCommand::Input::Object, Word);
  else if (isAmong(Name, "Ur help i oformat r relocatable version"))
    IsPlain = true;
  else if (isAmong(Option, "Bstatic dn non_shared static"))
    WantsArchives = true;
  else if (isAmong(Option, "Bdynamic call_shared dy"))
    WantsArchives = false;
  else
    noteLibraryOption(Word);
}

void Parser::addFile(StringRef Path) {
  Command.Arguments.push_back(Path.str());
  StringRef Suffix = sys::path::extension(Path);
  bool GoesBySuffix = Language.empty() || Language == "none";
  if (GoesBySuffix ? isAmong(Suffix, ".H .h .hh .hpp .hxx")
                   : StringRef(Language).ends_with("-header"))
    return;
  GivesLinkerWork = true;
  bool IsSource =
      GoesBySuffix ? isAmong(Suffix, ".C .CC .CPP .CXX .M .c .c++ .cc .cp .cpp "
                                     ".cppm .cxx .i .ii .m .mm")
                   : !StringRef(Language).starts_with("assembler");
  // A pipe can be read only once.
  if (!sys::fs::is_regular_file(Path))
    IsPlain = true;
  else if (IsSource)
    noteInput(ClangCommand::Input::Source, Path);
  else if (isObjectOrArchive(Path))
    noteInput(ClangCommand::Input::Object, Path);
  else if (!isSharedLibrary(Path))
    noteInput(ClangCommand::Input::Script, Path);
}

void Parser::addOption(StringRef Option) {
  StringRef Value = Option;
  if (Value.consume_front("-Wl,")) {
    for (StringRef Word : split(Value, ','))
      if (!Word.empty())
        addLinkerWord(Word);
    return;
  }
  if (Value.consume_front("--output=") ||
      (!Option.starts_with("-object") && Value.consume_front("-o"))) {
    Command.Output = Value;
    return;
  }
  if (Option == "-s") {
    Command.Strips = true;
    return;
  }
  // rustc points at an lld of its own, which loads no plugin.
  if (Option.starts_with("-fuse-ld=") || Option.starts_with("--ld-path=") ||
      (Option.starts_with("-B") && Option.ends_with("/gcc-ld")))
    return;

  Command.Arguments.push_back(Option.str());
  IsOther |= makesNoCode(Option);
  Compiles |= Option == "-c";
  IsPlain |= Option == "-r";
  WantsArchives |= isAmong(Option, "-static -static-pie --static");
  if (Option.starts_with("-O"))
    Command.Optimizes = Option != "-O0";
  else if (Value.consume_front("--target="))
    IsOther |= !isForOurMachines(Value);
  else if (Value.consume_front("-x"))
    Language = Value;
  else if (Value.consume_front("-T") && sys::fs::is_regular_file(Value))
    noteInput(ClangCommand::Input::Script, Value);
  else
    noteLibraryOption(Option);
}

void Parser::addOption(StringRef Option, StringRef Value) {
  if (Option == "-Xlinker")
    addLinkerWord(Value);
  else if (Option == "-o" || Option == "--output")
    Command.Output = Value;
  else if (Option == "-target")
    addOption(("--target=" + Value).str());
  else if (isAmong(Option, "-B -L -T -l -x"))
    addOption((Option + Value).str());
  else
    append_values(Command.Arguments, Option.str(), Value.str());
}

/// As the linker does, but only in the folders that the command names.
void Parser::findArchives() {
  for (const Library &Wanted : Libraries) {
    StringRef Name = Wanted.Name;
    Words Files = {("lib" + Name + ".a").str()};
    if (Name.consume_front(":"))
      Files = {Name.str()};
    else if (!Wanted.IsStatic)
      Files.insert(Files.begin(), ("lib" + Name + ".so").str());

    Words Candidates;
    for (StringRef Folder : LibraryFolders)
      for (StringRef File : Files)
        Candidates.push_back((Folder + "/" + File).str());
    auto Found = find_if(Candidates,
                         [](StringRef Path) { return sys::fs::exists(Path); });
    if (Found != Candidates.end() && isObjectOrArchive(*Found))
      Command.Inputs.push_back(
          {ClangCommand::Input::Object, Wanted.Position, *Found});
  }
}

ClangCommand::Kind Parser::action() const {
  if (IsOther || !GivesLinkerWork)
    return ClangCommand::Other;
  bool WritesFile = !sys::fs::exists(Command.Output)
                        ? Command.Output != "-"
                        : sys::fs::is_regular_file(Command.Output);
  if (Compiles)
    return WritesFile && Command.hasSources() ? ClangCommand::Compile
                                              : ClangCommand::Other;
  return IsPlain || !WritesFile || Command.Inputs.empty()
             ? ClangCommand::PlainLink
             : ClangCommand::Link;
}

ClangCommand Parser::parse(ArrayRef<const char *> Given) {
  for (size_t I = 0; I < Given.size(); ++I) {
    StringRef Word = Given[I];
    if (Word.empty())
      continue;
    if (Word == "-" || !Word.starts_with("-"))
      addFile(Word);
    else if (!takesValue(Word))
      addOption(Word);
    else if (++I < Given.size())
      addOption(Word, Given[I]);
    else
      IsOther = true;
  }
  findArchives();
  Command.Action = action();
  return std::move(Command);
}

/// Lets the expansion of clang's response files reach the linker's too, which
/// the build may remove.
static Error expandResponseFiles(SmallVectorImpl<const char *> &Given,
                                 BumpPtrAllocator &Memory) {
  cl::ExpansionContext Files(Memory, cl::TokenizeGNUCommandLine);
  SmallVector<const char *> Expanded;
  for (size_t I = 0; I < Given.size(); ++I) {
    StringRef Word = Given[I];
    bool IsForLinker = Word.starts_with("-Wl,@") && Word.count(',') == 1;
    SmallVector<const char *> Inner = {IsForLinker ? strchr(Given[I], '@')
                                                   : Given[I]};
    if (Word == "-Xlinker" && I + 1 < Given.size()) {
      IsForLinker = true;
      Inner = {Given[++I]};
    }
    bool WasFile = Inner.front()[0] == '@';
    if (Error Cause = Files.expandResponseFiles(Inner))
      return Cause;
    bool IsMissing = Inner.size() == 1 && Inner.front()[0] == '@';
    if (WasFile && !IsMissing && !IsForLinker)
      if (Error Cause = expandResponseFiles(Inner, Memory))
        return Cause;
    for (const char *Each : Inner) {
      if (IsForLinker)
        Expanded.push_back("-Xlinker");
      Expanded.push_back(Each);
    }
  }
  Given = std::move(Expanded);
  return Error::success();
}

Expected<ClangCommand> ClangCommand::parse(ArrayRef<std::string> Given) {
  BumpPtrAllocator Memory;
  SmallVector<const char *> Expanded;
  for (const std::string &Word : Given)
    Expanded.push_back(Word.c_str());
  if (Error Cause = expandResponseFiles(Expanded, Memory))
    return Cause;
  return Parser().parse(Expanded);
}

bool ClangCommand::hasSources() const {
  return any_of(Inputs,
                [](const Input &Each) { return Each.Type == Input::Source; });
}

static bool isInProbeFolder(StringRef Path) {
  return any_of(split(Path, '/'), [](StringRef Part) {
    return isAmong(Part, "CMakeScratch CMakeTmp CompilerIdC CompilerIdCXX "
                         "meson-private");
  });
}

bool ClangCommand::isProbe(StringRef Directory) const {
  return isInProbeFolder(Directory) || isInProbeFolder(Output) ||
         any_of(Inputs, [](const Input &Each) {
           return sys::path::filename(Each.Path).starts_with("conftest");
         });
}

Words withoutDependencyFile(ArrayRef<std::string> Arguments) {
  Words Rest;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I];
    size_t Length = takesValue(Word) && I + 1 < Arguments.size() ? 2 : 1;
    if (!Word.starts_with("-M") && !Word.starts_with("-Wp,-M"))
      append_range(Rest, Arguments.slice(I, Length));
    I += Length - 1;
  }
  return Rest;
}

} // namespace hotweave
