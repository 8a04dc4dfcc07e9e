#include "utils/hotweave/project/Fields.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

Fields Fields::read(const std::string &Path) {
  Fields Result;
  if (auto Bytes = MemoryBuffer::getFile(Path))
    for (StringRef Field : split((*Bytes)->getBuffer(), '\0'))
      if (auto [Name, Value] = Field.split('='); !Name.empty())
        Result[Name.str()].push_back(Value.str());
  return Result;
}

Error Fields::write(const std::string &Path) const {
  std::string Text;
  raw_string_ostream Out(Text);
  for (const auto &[Name, List] : Values)
    for (const std::string &Value : List)
      Out << Name << '=' << Value << '\0';
  return writeFile(Path, Text);
}

Words Fields::all(const std::string &Name) const {
  auto Found = Values.find(Name);
  return Found == Values.end() ? Words() : Found->second;
}

std::string Fields::one(const std::string &Name) const {
  auto Found = Values.find(Name);
  return Found == Values.end() || Found->second.empty() ? ""
                                                        : Found->second.front();
}

} // namespace hotweave
