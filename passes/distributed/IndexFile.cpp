#include "passes/distributed/IndexFile.h"
#include "profile/support/Failure.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hotweave {

/// Far above the IDs that LLVM gives its own blocks.
static constexpr unsigned AttachmentBlock = 0x4857;
static constexpr unsigned AttachmentRecord = 1, AttachmentCodeWidth = 3;
/// The size of the magic number, and of a block's length. A block's body starts
/// and ends at a multiple of this, and its length comes just before it.
static constexpr size_t WordBytes = 4;

void attachTo(std::string &Index, StringRef Attachment) {
  SmallString<0> Block;
  {
    BitstreamWriter Out(Block);
    Out.EnterSubblock(AttachmentBlock, AttachmentCodeWidth);
    auto Layout = std::make_shared<BitCodeAbbrev>();
    Layout->Add(BitCodeAbbrevOp(AttachmentRecord));
    Layout->Add(BitCodeAbbrevOp(BitCodeAbbrevOp::Blob));
    Out.EmitRecordWithBlob(Out.EmitAbbrev(std::move(Layout)),
                           ArrayRef<uint64_t>{AttachmentRecord}, Attachment);
    Out.ExitBlock();
  }
  Index += Block.str();
}

/// Moves into the next block that has \p Id. Returns false if there is none.
static Expected<bool> enterBlock(BitstreamCursor &In, unsigned Id) {
  while (!In.AtEndOfStream()) {
    Expected<BitstreamEntry> Next = In.advance();
    if (!Next)
      return Next.takeError();
    if (Next->Kind == BitstreamEntry::Record) {
      if (Error Cause = In.skipRecord(Next->ID).takeError())
        return Cause;
      continue;
    }
    if (Next->Kind != BitstreamEntry::SubBlock)
      return false;
    if (Error Cause = Next->ID == Id ? In.EnterSubBlock(Id) : In.SkipBlock())
      return Cause;
    if (Next->ID == Id)
      return true;
  }
  return false;
}

/// Moves from the start of an index into the outermost block that has \p Id.
static Expected<bool> enterOuterBlock(BitstreamCursor &In, unsigned Id) {
  if (Error Cause = In.Read(WordBytes * CHAR_BIT).takeError())
    return Cause;
  return enterBlock(In, Id);
}

/// Reads the block's next record and returns its code, or nothing at the end.
static Expected<std::optional<unsigned>>
nextRecord(BitstreamCursor &In, SmallVectorImpl<uint64_t> &Fields,
           StringRef *Blob = nullptr) {
  Expected<BitstreamEntry> Next = In.advanceSkippingSubblocks();
  if (!Next)
    return Next.takeError();
  if (Next->Kind != BitstreamEntry::Record)
    return std::nullopt;
  Fields.clear();
  return In.readRecord(Next->ID, Fields, Blob);
}

Expected<StringRef> attachmentOf(StringRef Index) {
  BitstreamCursor In(Index);
  Expected<bool> IsFound = enterOuterBlock(In, AttachmentBlock);
  if (!IsFound)
    return IsFound.takeError();
  SmallVector<uint64_t> Fields;
  StringRef Attachment;
  if (*IsFound)
    if (Error Cause = nextRecord(In, Fields, &Attachment).takeError())
      return Cause;
  return Attachment;
}

/// Reads the table of paths to its end, and returns a new one: its length and
/// its body.
static Expected<std::string>
rewritePaths(BitstreamCursor &In, const StringMap<std::string> &NewPaths) {
  SmallString<0> Block;
  BitstreamWriter Out(Block);
  Out.EnterSubblock(bitc::MODULE_STRTAB_BLOCK_ID, In.getAbbrevIDWidth());
  SmallVector<uint64_t> Fields;
  Expected<std::optional<unsigned>> Code = nextRecord(In, Fields);
  for (; Code && *Code; Code = nextRecord(In, Fields)) {
    // An entry has the module's number, and then a field for each character.
    if (**Code == bitc::MST_CODE_ENTRY && !Fields.empty())
      if (auto New =
              NewPaths.find(std::string(Fields.begin() + 1, Fields.end()));
          New != NewPaths.end()) {
        Fields.truncate(1);
        append_range(Fields, StringRef(New->second).bytes());
      }
    Out.EmitRecord(**Code, Fields);
  }
  Out.ExitBlock();
  if (!Code)
    return Code.takeError();
  return Block.substr(WordBytes).str();
}

Error renameModules(std::string &Index,
                    const StringMap<std::string> &NewPaths) {
  BitstreamCursor In(Index);
  Expected<bool> IsFound = enterOuterBlock(In, bitc::MODULE_BLOCK_ID);
  size_t OuterLengthAt = In.getCurrentByteNo() - WordBytes;
  if (IsFound && *IsFound)
    IsFound = enterBlock(In, bitc::MODULE_STRTAB_BLOCK_ID);
  if (!IsFound)
    return IsFound.takeError();
  if (!*IsFound)
    return failure("the index has no table of modules");

  size_t Start = In.getCurrentByteNo() - WordBytes;
  Expected<std::string> Table = rewritePaths(In, NewPaths);
  if (!Table)
    return Table.takeError();
  size_t OldSize = In.getCurrentByteNo() - Start;
  Index.replace(Start, OldSize, *Table);
  char *OuterLength = &Index[OuterLengthAt];
  support::endian::write32le(
      OuterLength, support::endian::read32le(OuterLength) +
                       Table->size() / WordBytes - OldSize / WordBytes);
  return Error::success();
}

} // namespace hotweave
