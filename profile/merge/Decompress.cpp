// Calls zlib and libzstd directly: LLVM's wrappers need the whole input, and
// the size of the output, beforehand.

#include "profile/merge/Decompress.h"
#include "profile/formats/ForeignFile.h"
#include "profile/support/Failure.h"
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

using namespace llvm;

namespace hotweave {
namespace {

/// A series of frames, as concatenating compressed files gives.
class ExpandingStream : public InputStream {
public:
  explicit ExpandingStream(std::unique_ptr<InputStream> Packed)
      : InputStream(Packed->name()), Packed(std::move(Packed)) {}
  bool isCutOff() const override { return CutOff; }

protected:
  struct Step {
    size_t Taken = 0, Given = 0;
    bool EndsFrame = false;
    const char *Problem = nullptr;
  };
  virtual Step expand(StringRef From, MutableArrayRef<char> To) = 0;

private:
  Expected<size_t> read(MutableArrayRef<char> Space) override {
    for (;;) {
      Expected<StringRef> Bytes = Packed->peek(1);
      if (!Bytes)
        return Bytes.takeError();
      if (BetweenFrames && (Bytes->empty() || Bytes->front() == '\0')) {
        CutOff = !Bytes->empty();
        return 0;
      }
      Step Done = expand(*Bytes, Space);
      if (Done.Problem)
        return failure(name() +
                       ": the compressed data is corrupt: " + Done.Problem);
      Packed->consume(Done.Taken);
      BetweenFrames = Done.EndsFrame;
      Allowance += Done.Taken * MaxExpansion;
      if (Done.Given > Allowance)
        return failure(name() + ": expands past the limit of " +
                       Twine(FreeExpandedSize >> 20) + " MiB plus " +
                       Twine(MaxExpansion) +
                       " times its size; decompress it first");
      Allowance -= Done.Given;
      CutOff = Done.Taken + Done.Given == 0 && !BetweenFrames;
      if (Done.Given != 0 || CutOff)
        return Done.Given;
    }
  }

  std::unique_ptr<InputStream> Packed;
  uint64_t Allowance = FreeExpandedSize;
  bool BetweenFrames = false;
  bool CutOff = false;
};

class GzipStream final : public ExpandingStream {
public:
  explicit GzipStream(std::unique_ptr<InputStream> Packed)
      : ExpandingStream(std::move(Packed)) {
    constexpr int GzipWrapper = 16;
    if (inflateInit2(&State, GzipWrapper + MAX_WBITS) != Z_OK)
      report_bad_alloc_error("no memory for zlib");
  }
  ~GzipStream() override { inflateEnd(&State); }

private:
  Step expand(StringRef From, MutableArrayRef<char> To) override {
    State.next_in = From.bytes_begin();
    State.avail_in = From.size();
    State.next_out = reinterpret_cast<Bytef *>(To.data());
    State.avail_out = To.size();
    int Status = inflate(&State, Z_NO_FLUSH);
    if (Status == Z_MEM_ERROR)
      report_bad_alloc_error("no memory for zlib");
    Step Done{From.size() - State.avail_in, To.size() - State.avail_out,
              Status == Z_STREAM_END};
    if (Done.EndsFrame)
      inflateReset(&State);
    else if (Status != Z_OK && Status != Z_BUF_ERROR)
      Done.Problem = State.msg ? State.msg : zError(Status);
    return Done;
  }

  z_stream State{};
};

class ZstdStream final : public ExpandingStream {
public:
  explicit ZstdStream(std::unique_ptr<InputStream> Packed)
      : ExpandingStream(std::move(Packed)), State(ZSTD_createDStream()) {
    if (!State)
      report_bad_alloc_error("no memory for zstd");
  }
  ~ZstdStream() override { ZSTD_freeDStream(State); }

private:
  Step expand(StringRef From, MutableArrayRef<char> To) override {
    ZSTD_inBuffer In{From.data(), From.size(), 0};
    ZSTD_outBuffer Out{To.data(), To.size(), 0};
    size_t Status = ZSTD_decompressStream(State, &Out, &In);
    if (ZSTD_getErrorCode(Status) == ZSTD_error_memory_allocation)
      report_bad_alloc_error("no memory for zstd");
    return {In.pos, Out.pos, Status == 0,
            ZSTD_isError(Status) ? ZSTD_getErrorName(Status) : nullptr};
  }

  ZSTD_DStream *State;
};

} // namespace

Expected<std::unique_ptr<InputStream>> openDecompressed(StringRef Path) {
  std::unique_ptr<InputStream> In;
  if (Error Cause = InputStream::open(Path).moveInto(In))
    return Cause;
  Expected<StringRef> Start = In->peek(4);
  if (!Start)
    return Start.takeError();
  if (isGzip(*Start))
    return std::make_unique<GzipStream>(std::move(In));
  if (isZstd(*Start))
    return std::make_unique<ZstdStream>(std::move(In));
  return In;
}

} // namespace hotweave
