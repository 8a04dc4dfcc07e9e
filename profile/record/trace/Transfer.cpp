#include "profile/record/trace/Transfer.h"
#include "llvm/ADT/Twine.h"
#include <climits>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

using namespace llvm;

namespace hotweave {

/// The kernel moves no more in one call.
static constexpr int64_t LongestTransfer = 0x7ffff000;

static std::string descriptorPath(pid_t Thread, uint64_t Descriptor) {
  return ("/proc/" + Twine(Thread) + "/fd/" + Twine(int(Descriptor))).str();
}

/// /dev/zero or /dev/urandom.
static bool isEndless(const std::string &Path) {
  struct stat Status;
  return stat(Path.c_str(), &Status) == 0 && S_ISCHR(Status.st_mode) &&
         major(Status.st_rdev) == MEM_MAJOR;
}

static bool waitsForAll(const std::string &Path, uint64_t Flags) {
  char Protocol[32] = {};
  return (Flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL &&
         getxattr(Path.c_str(), "system.sockprotoname", Protocol,
                  sizeof Protocol - 1) > 0 &&
         is_contained({"TCP", "TCPv6", "UNIX-STREAM"}, StringRef(Protocol));
}

template <typename T>
static std::vector<T> readArray(pid_t Thread, const void *At, size_t Count) {
  std::vector<T> Items(std::min<size_t>(Count, IOV_MAX));
  iovec Here = {Items.data(), Items.size() * sizeof(T)};
  iovec There = {const_cast<void *>(At), Here.iov_len};
  if (process_vm_readv(Thread, &Here, 1, &There, 1, 0) !=
      static_cast<ssize_t>(Here.iov_len))
    Items.clear();
  return Items;
}

static size_t addressIndex(const SystemCall &Call) {
  return Call.Number == SYS_getrandom ? 0 : 1;
}
static uint64_t &lengthOf(SystemCall &Call) {
  return Call.Arguments[addressIndex(Call) + 1];
}

/// \p Call as calls of one buffer each.
static std::deque<SystemCall> piecesOf(pid_t Thread, SystemCall Call) {
  auto [Descriptor, Address, Third, Fourth, Fifth, Sixth] = Call.Arguments;
  const auto *Pointer = reinterpret_cast<const void *>(Address);
  std::vector<iovec> Buffers;
  switch (Call.Number) {
  case SYS_read:
    if (!isEndless(descriptorPath(Thread, Descriptor)))
      return {};
    return {Call};
  case SYS_recvfrom:
    if (!waitsForAll(descriptorPath(Thread, Descriptor), Fourth))
      return {};
    return {Call};
  case SYS_write:
  case SYS_sendto:
  case SYS_getrandom:
    return {Call};
  case SYS_writev:
    Buffers = readArray<iovec>(Thread, Pointer, Third);
    Call.Number = SYS_write;
    break;
  case SYS_recvmsg:
    if (!waitsForAll(descriptorPath(Thread, Descriptor), Third))
      return {};
    [[fallthrough]];
  case SYS_sendmsg:
    for (const msghdr &Message : readArray<msghdr>(Thread, Pointer, 1))
      Buffers = readArray<iovec>(Thread, Message.msg_iov, Message.msg_iovlen);
    Call = {Call.Number == SYS_sendmsg ? SYS_sendto : SYS_recvfrom,
            {Descriptor, 0, 0, Third}};
    break;
  default:
    break;
  }
  std::deque<SystemCall> Pieces;
  for (iovec Buffer : Buffers) {
    Call.Arguments[1] = reinterpret_cast<uint64_t>(Buffer.iov_base);
    lengthOf(Call) = Buffer.iov_len;
    Pieces.push_back(Call);
  }
  return Pieces;
}

std::optional<Transfer> Transfer::remainderOf(pid_t Thread,
                                              const Registers &State) {
  std::optional<SystemCall> Call = State.finishedCall();
  if (!Call || Call->Result <= 0)
    return std::nullopt;
  Transfer Rest;
  Rest.Original = State;
  Rest.Pieces = piecesOf(Thread, *Call);
  if (!Rest.noteResult(Call->Result))
    return std::nullopt;
  return Rest;
}

bool Transfer::noteResult(int64_t Result) {
  if (Result <= 0)
    return false;
  Moved += Result;
  uint64_t Done = Result;
  for (; !Pieces.empty() && lengthOf(Pieces[0]) <= Done; Pieces.pop_front())
    Done -= lengthOf(Pieces[0]);
  if (Pieces.empty() || Moved >= LongestTransfer)
    return false;
  Pieces[0].Arguments[addressIndex(Pieces[0])] += Done;
  lengthOf(Pieces[0]) -= Done;
  return true;
}

void Transfer::issue(pid_t Thread) const {
  Registers State = Original;
  State.reissueAs(Pieces[0]);
  State.write(Thread);
}

void Transfer::conclude(pid_t Thread) const {
  Registers State = Original;
  State.setResult(Moved);
  State.write(Thread);
}

} // namespace hotweave
