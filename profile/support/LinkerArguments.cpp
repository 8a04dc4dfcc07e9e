#include "profile/support/LinkerArguments.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace hotweave {

Expected<Words> expandResponseFiles(const Words &Command, StringRef Directory) {
  BumpPtrAllocator Memory;
  SmallVector<const char *> Expanded;
  for (const std::string &Word : Command)
    Expanded.push_back(Word.c_str());
  if (Error Cause = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                        .setCurrentDir(Directory)
                        .expandResponseFiles(Expanded))
    return Cause;
  return Words(Expanded.begin(), Expanded.end());
}

StringRef optionName(StringRef Word) {
  return Word.starts_with("-") ? Word.ltrim('-').split('=').first : "";
}

Words optionValues(const Words &Command, StringRef Name) {
  Words Values;
  for (size_t I = 0; I < Command.size(); ++I) {
    StringRef Word = Command[I];
    if (optionName(Word) != Name)
      continue;
    if (Word.contains('='))
      Values.push_back(Word.split('=').second.str());
    else if (I + 1 < Command.size())
      Values.push_back(Command[++I]);
  }
  return Values;
}

StringRef lastOption(const Words &Command, ArrayRef<StringRef> Names) {
  for (StringRef Word : reverse(Command))
    if (is_contained(Names, optionName(Word)))
      return Word;
  return "";
}

/// The value of a short option follows it at once, or is the next word.
static Words valuesOf(const Words &Command, StringRef Short, StringRef Long) {
  Words Values = optionValues(Command, Long);
  for (auto [Word, Next] : zip_longest(Command, drop_begin(Command)))
    if (StringRef Rest = *Word; Rest.consume_front(Short))
      Values.push_back(Rest.empty() ? Next.value_or("") : Rest.str());
  return Values;
}

Words possibleArchives(const Words &Command) {
  Words Folders = valuesOf(Command, "-L", "library-path"), Paths;
  for (StringRef Name : valuesOf(Command, "-l", "library")) {
    std::string File =
        Name.consume_front(":") ? Name.str() : ("lib" + Name + ".a").str();
    for (StringRef Folder : Folders)
      Paths.push_back((Folder + "/" + File).str());
  }
  return Paths;
}

} // namespace hotweave
