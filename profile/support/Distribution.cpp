#include "profile/support/Distribution.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include <sys/socket.h>

using namespace llvm;

namespace hotweave {

/// Enough for two paths, or for a message that quotes some.
static constexpr size_t LongestMessage = 32768;

void sendWords(int Socket, const Words &Message) {
  std::string Bytes;
  for (const std::string &Word : Message)
    Bytes += Word + '\0';
  sys::RetryAfterSignal(-1, send, Socket, Bytes.data(),
                        std::min(Bytes.size(), LongestMessage), MSG_NOSIGNAL);
}

std::optional<Words> receiveWords(int Socket) {
  std::string Bytes(LongestMessage, '\0');
  ssize_t Size =
      sys::RetryAfterSignal(-1, recv, Socket, Bytes.data(), Bytes.size(), 0);
  if (Size <= 0)
    return std::nullopt;
  Words Message;
  for (StringRef Word : split(StringRef(Bytes.data(), Size - 1), '\0'))
    Message.push_back(Word.str());
  return Message;
}

// llvm::json finds these three functions by their names.
// NOLINTBEGIN(readability-identifier-naming)

static bool fromJSON(const json::Value &Value, DistributedJob &Job,
                     json::Path Place) {
  json::ObjectMapper Fields(Value, Place);
  return Fields && Fields.map("args", Job.Arguments) &&
         Fields.map("inputs", Job.Inputs) &&
         Fields.map("outputs", Job.Outputs) &&
         Fields.mapOptional("name", Job.Name) &&
         Fields.mapOptional("size", Job.Size) && Job.Inputs.size() >= 2 &&
         !Job.Outputs.empty();
}

static bool fromJSON(const json::Value &Value, DistributedJobs &List,
                     json::Path Place) {
  json::ObjectMapper Fields(Value, Place);
  if (!Fields || !Fields.map("jobs", List.Jobs))
    return false;
  const json::Value *Shared = Value.getAsObject()->get("common");
  if (!Shared)
    return false;
  json::ObjectMapper Common(*Shared, Place.field("common"));
  return Common && Common.map("linker_output", List.LinkerOutput) &&
         Common.map("args", List.CommonArguments) &&
         Common.map("inputs", List.CommonInputs) &&
         !List.CommonArguments.empty();
}

static json::Value toJSON(const DistributedJob &Job) {
  return json::Object{{"args", Job.Arguments},
                      {"inputs", Job.Inputs},
                      {"outputs", Job.Outputs},
                      {"name", json::fixUTF8(Job.Name)},
                      {"size", Job.Size}};
}

// NOLINTEND(readability-identifier-naming)

Expected<DistributedJobs> DistributedJobs::read(const std::string &Path) {
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  auto List = json::parse<DistributedJobs>((*Text)->getBuffer(), "the jobs");
  if (!List)
    return createFileError(Path, List.takeError());
  return List;
}

Error DistributedJobs::write(const std::string &Path) const {
  json::Object Common{{"linker_output", LinkerOutput},
                      {"args", CommonArguments},
                      {"inputs", CommonInputs}};
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << json::Value(
        json::Object{{"common", std::move(Common)}, {"jobs", Jobs}});
    return Error::success();
  });
}

} // namespace hotweave
