#include "profile/record/trace/simulator/MemoryImage.h"
#include <cstring>

namespace hotweave {

void MemoryImage::reset(PageSource NewSource) {
  Source = std::move(NewSource);
  Recent.fill({});
  Pages.clear();
}

MemoryImage::Page *MemoryImage::fetch(uint64_t Number) {
  auto [Entry, IsNew] = Pages.try_emplace(Number, nullptr);
  if (!IsNew)
    return Entry->second;
  if (Storage.size() < Pages.size())
    Storage.emplace_back();
  Page &Next = Storage[Pages.size() - 1];
  Content Fetched = Source(Number * PageSize, Next.Bytes.data());
  if (Fetched == Unavailable)
    return nullptr;
  Next.HasShadow = Fetched == Unknown;
  if (Next.HasShadow)
    Next.Shadow.fill(1);
  return Entry->second = &Next;
}

/// Calls Visit(page, offset in the page, bytes done, length) for each page.
template <typename Visitor>
bool MemoryImage::forEachPart(uint64_t Address, size_t Size, Visitor Visit) {
  for (size_t Done = 0; Done < Size;) {
    Page *Next = pageAt(Address + Done);
    if (!Next)
      return false;
    size_t Offset = (Address + Done) % PageSize;
    size_t Length = std::min(Size - Done, PageSize - Offset);
    Visit(*Next, Offset, Done, Length);
    Done += Length;
  }
  return true;
}

MemoryImage::Content MemoryImage::read(uint64_t Address, void *To,
                                       size_t Size) {
  Content Result = Known;
  auto Copy = [&](Page &Next, size_t Offset, size_t Done, size_t Length) {
    std::memcpy(static_cast<uint8_t *>(To) + Done, &Next.Bytes[Offset], Length);
    if (Next.HasShadow && std::memchr(&Next.Shadow[Offset], 1, Length))
      Result = Unknown;
  };
  return forEachPart(Address, Size, Copy) ? Result : Unavailable;
}

bool MemoryImage::write(uint64_t Address, const void *From, size_t Size) {
  auto Copy = [&](Page &Next, size_t Offset, size_t Done, size_t Length) {
    std::memcpy(&Next.Bytes[Offset], static_cast<const uint8_t *>(From) + Done,
                Length);
    if (Next.HasShadow)
      std::memset(&Next.Shadow[Offset], 0, Length);
  };
  return forEachPart(Address, Size, Copy);
}

bool MemoryImage::markUnknown(uint64_t Address, size_t Size) {
  auto Mark = [](Page &Next, size_t Offset, size_t, size_t Length) {
    if (!std::exchange(Next.HasShadow, true))
      Next.Shadow.fill(0);
    std::memset(&Next.Shadow[Offset], 1, Length);
  };
  return forEachPart(Address, Size, Mark);
}

} // namespace hotweave
