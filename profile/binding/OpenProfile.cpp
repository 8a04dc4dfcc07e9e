#include "profile/binding/OpenProfile.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/ForeignFile.h"
#include "profile/support/Failure.h"
#include "profile/support/InputStream.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {

std::string bindingAdvice(StringRef Path, StringRef BinaryPath) {
  return "bind it with: hotweave merge --binary " +
         (BinaryPath.empty() ? "BINARY" : shellQuoted(BinaryPath)) +
         " -o OUT.hwp " + shellQuoted(Path);
}

/// Returns the bound profile as the bytes of a `.hwp` file.
static Expected<std::unique_ptr<MemoryBuffer>>
bindFdata(StringRef Path, StringRef BinaryPath,
          function_ref<void(Binding &)> Complete) {
  Expected<RawProfile> Raw = readFdataFile(Path);
  if (!Raw)
    return Raw.takeError();
  auto File = Binary::open(BinaryPath);
  if (!File)
    return File.takeError();
  Expected<Binding> Result = bindProfile(*Raw, **File);
  if (!Result)
    return createFileError(Path, Result.takeError());
  Complete(*Result);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Result->Bound, Out);
  return MemoryBuffer::getMemBufferCopy(Bytes, Path);
}

/// A pipe or a device can be read only once, and may have no end.
static Expected<std::unique_ptr<HwpReader>> openStreamed(StringRef Path) {
  auto In = InputStream::open(Path);
  if (!In)
    return In.takeError();
  Expected<StringRef> Bytes = peekHwp(**In);
  if (!Bytes)
    return Bytes.takeError();
  return HwpReader::open(MemoryBuffer::getMemBufferCopy(*Bytes, Path));
}

Expected<std::unique_ptr<HwpReader>>
openProfile(StringRef Path, StringRef BinaryPath,
            function_ref<void(Binding &)> Complete) {
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return openStreamed(Path);
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  StringRef Bytes = (*Buffer)->getBuffer();
  if (isGzip(Bytes) || isZstd(Bytes))
    return failure(Path + ": the file is compressed; decompress it, or " +
                   bindingAdvice(Path, BinaryPath));
  // The reader explains an empty or foreign file.
  if (!Bytes.empty() && !looksLikeHwp(Bytes) &&
      explainForeignFile(Bytes).empty()) {
    if (BinaryPath.empty() || !looksLikeFdata(Bytes))
      return failure(Path + ": not a .hwp file" +
                     (BinaryPath.empty() ? "" : ", nor fdata") +
                     "; if it is a recording, " +
                     bindingAdvice(Path, BinaryPath));
    if (Error Cause = bindFdata(Path, BinaryPath, Complete).moveInto(*Buffer))
      return Cause;
  }
  return HwpReader::open(std::move(*Buffer));
}

Expected<Profile> readProfile(StringRef Path, StringRef BinaryPath,
                              function_ref<void(Binding &)> Complete) {
  auto Reader = openProfile(Path, BinaryPath, Complete);
  if (!Reader)
    return Reader.takeError();
  return (*Reader)->readAll();
}

} // namespace hotweave
