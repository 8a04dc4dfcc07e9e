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

} // namespace hotweave
