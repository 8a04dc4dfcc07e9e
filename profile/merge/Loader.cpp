// Each thread sums raw records in a table of its own and takes the lock only
// between files. Sums are exact or saturated, so no schedule can change them.

#include "profile/merge/Loader.h"
#include "profile/formats/BranchCache.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/ForeignFile.h"
#include "profile/formats/LineReader.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/Perf.h"
#include "profile/formats/unbound/Unbound.h"
#include "profile/formats/yaml/YamlToRaw.h"
#include "profile/merge/Decompress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ThreadPool.h"
#include <atomic>
#include <mutex>
#include <set>

using namespace llvm;

namespace hotweave {
namespace {

/// A thread adds its table to the total at this size, which bounds its memory.
constexpr size_t MaxRecordsPerThread = size_t(1) << 20;

struct SharedState {
  ArrayRef<MergeInput> Inputs;
  const LoadSettings &Settings;
  function_ref<void(const InputReport &)> Report;
  std::atomic<size_t> NextInput{0};

  /// Guards the rest.
  std::mutex Lock;
  LoadedProfiles Loaded;
  /// Reports that wait for an earlier input's.
  std::map<size_t, InputReport> Waiting;
  size_t NextReport = 0;
};

class Worker {
public:
  explicit Worker(SharedState &Shared)
      : Shared(Shared), Settings(Shared.Settings) {}

  void run() {
    while ((Position = Shared.NextInput++) < Shared.Inputs.size()) {
      InputReport Report{DamageLog(input().Path, Settings.MessagesPerFile)};
      if (Error Failed = load(Report))
        Report.Failure = toString(std::move(Failed));
      if (Raw.size() > MaxRecordsPerThread)
        handOver();
      publish(std::move(Report));
    }
    handOver();
  }

private:
  const MergeInput &input() const { return Shared.Inputs[Position]; }

  void handOver() {
    Cache.flush();
    std::lock_guard Guard(Shared.Lock);
    RawProfile &Total = Shared.Loaded.Raw;
    if (!Settings.CheckOnly) {
      if (Total.size() < Raw.size())
        std::swap(Total, Raw);
      Total.add(Raw);
    }
    Raw = RawProfile();
    Shared.Loaded.Traits.add(Traits);
  }

  void publish(InputReport Report) {
    std::lock_guard Guard(Shared.Lock);
    auto &Waiting = Shared.Waiting;
    Waiting.emplace(Position, std::move(Report));
    for (; !Waiting.empty() && Waiting.begin()->first == Shared.NextReport;
         ++Shared.NextReport) {
      Shared.Report(Waiting.begin()->second);
      Waiting.erase(Waiting.begin());
    }
  }

  Error load(InputReport &Report) {
    Expected<std::unique_ptr<InputStream>> In = openDecompressed(input().Path);
    if (!In)
      return In.takeError();
    Expected<StringRef> Start = (*In)->peek(DetectionSize);
    if (!Start)
      return Start.takeError();
    if (StringRef Why = explainForeignFile(*Start); !Why.empty()) {
      Report.Damage.warn(1, Why);
      return Error::success();
    }

    Format Kind = detectFormat(*Start);
    GaveRecords = false;
    if (Error Failed = read(Kind, **In, Report))
      return Failed;
    if (GaveRecords)
      note(Trait::Format, formatName(Kind));
    else if (Report.Damage.total() == 0 && Report.Warnings.empty())
      Report.Damage.warn(1, "the file holds no records");
    return Error::success();
  }

  Error read(Format Kind, InputStream &In, InputReport &Report) {
    LineReader Lines(In, Report.Damage);
    switch (Kind) {
    case Format::Fdata:
      return addFdata(Lines);
    case Format::Yaml:
      return readYaml(Lines, [&](YamlProfile Whole) {
        return addYaml(std::move(Whole), Report);
      });
    case Format::Hwp:
      return addHwp(In);
    case Format::Unbound:
      return addUnbound(Lines, Report);
    case Format::PreAggregated:
    case Format::PerfScript:
    case Format::PerfData:
      return addAddresses(Kind, Lines);
    case Format::LlvmSample:
      break;
    }
    llvm_unreachable("every detected format has a reader");
  }

  void note(Trait Which, const Twine &Value) {
    Traits.note(Which, Value, Position);
  }

  template <class Range> void noteEvents(const Range &Events) {
    std::set<std::string> Names;
    for (StringRef Event : Events)
      Names.insert(withoutCoreKind(Event));
    if (!Names.empty())
      note(Trait::Events, "the event " + join(Names, " and "));
    note(Trait::EventNaming,
         Events.empty() ? "samples of an unnamed event" : "a named event");
  }

  template <class Range>
  void noteRecords(bool HasBranches, bool HasSamples, const Range &Events) {
    GaveRecords = true;
    if (HasBranches)
      note(Trait::Kind, "branch records");
    if (HasSamples) {
      note(Trait::Kind, "no_lbr samples");
      noteEvents(Events);
    }
  }

  void noteCollection(bool Bolted) {
    note(Trait::Collection,
         Twine(Bolted ? "a" : "no") + " 'boltedcollection' header");
  }

  Error addFdata(LineReader &Lines) {
    std::optional<RawProfile> Unweighted;
    if (input().Weight != 1)
      Unweighted.emplace();
    Expected<FdataSummary> Seen = Unweighted ? readFdata(Lines, *Unweighted)
                                             : readFdata(Lines, Raw, &Cache);
    if (!Seen || Seen->empty())
      return Seen.takeError();
    if (Unweighted)
      Raw.add(*Unweighted, input().Weight);
    noteRecords(Seen->Branches != 0, Seen->Samples != 0, Seen->Events);
    noteCollection(Seen->Bolted);
    return Error::success();
  }

  Error checkHasBinary(Format Kind) const {
    if (Settings.File || Settings.CheckOnly)
      return Error::success();
    return failure(input().Path + ": " + formatName(Kind) +
                   " names places by address, so it needs --binary");
  }

  void addTranslated(const RawProfile &Part) {
    Raw.add(Part, input().Weight);
    noteRecords(Part.hasBranches(), Part.hasSamples(), Part.Events);
  }

  Expected<uint64_t> readAddresses(Format Kind, LineReader &Lines,
                                   RawProfile &Part) const {
    if (Kind == Format::PreAggregated)
      return readPreAggregated(Lines, Settings.File, Part);
    if (Kind == Format::PerfScript)
      return readPerfScript(Lines, Settings.File, Part);
    return readPerfData(input().Path, Lines.damage(), Settings.File, Part);
  }

  Error addAddresses(Format Kind, LineReader &Lines) {
    if (Error Failed = checkHasBinary(Kind))
      return Failed;
    RawProfile Part;
    Expected<uint64_t> Records = readAddresses(Kind, Lines, Part);
    if (!Records || *Records == 0)
      return Records.takeError();
    addTranslated(Part);
    return Error::success();
  }

  Error addUnbound(LineReader &Lines, InputReport &Report) {
    if (Error Failed = checkHasBinary(Format::Unbound))
      return Failed;
    Expected<UnboundProfile> Recorded = readUnbound(Lines);
    if (!Recorded)
      return Recorded.takeError();
    if (!Settings.File) {
      GaveRecords = true;
      return Error::success();
    }
    // Among a fleet's recordings, some are of machines that ran other builds.
    const Binary &File = *Settings.File;
    if (std::optional<std::string> Cause = whyNotRecorded(*Recorded, File)) {
      Report.Warnings.push_back(Report.Damage.describe(0, *Cause));
      return Error::success();
    }
    if (Error Failed = checkHasSymbols(File))
      return failure(toString(std::move(Failed)) +
                     "; --debug-file names the file with its symbols");
    RawProfile Part;
    Expected<CodeFit> Fit = symbolize(*Recorded, File, Part);
    if (Error Failed =
            Fit ? checkFit(*Fit, File, Report.Damage) : Fit.takeError())
      return Failed;
    addTranslated(Part);
    return Error::success();
  }

  Error addYaml(YamlProfile Whole, InputReport &Report) {
    const YamlHeader &Header = Whole.Header;
    noteRecords(Header.HasBranches, Header.HasSamples, Header.Events);
    if (!Header.BuildId.empty())
      note(Trait::BuildId, "build ID " + Header.BuildId);
    if (Settings.ConvertYaml)
      return addYamlAsRaw(Whole, Report);
    if (Settings.CheckOnly)
      return Error::success();

    if (!Header.Events.empty())
      noteEvents(Header.Events);
    note(Trait::BinaryName, "binary-name " + Header.BinaryName);
    note(Trait::HashFunction, "hash-func " + Header.HashFunction);
    note(Trait::BlockOrder, "dfs-order " + toStringRef(Header.DepthFirstOrder));
    std::lock_guard Guard(Shared.Lock);
    Shared.Loaded.Yaml.add(std::move(Whole), input().Weight, input().Path);
    return Error::success();
  }

  Error addYamlAsRaw(const YamlProfile &Whole, InputReport &Report) {
    const Binary &File = *Settings.File;
    // perf pads a short build ID with zeros.
    StringRef Ours = File.buildId(), Theirs = Whole.Header.BuildId;
    if (!Ours.empty() && !Theirs.empty() && !Theirs.starts_with(Ours))
      return failure(input().Path + ": has build ID " + Theirs + " but '" +
                     File.path() + "' has build ID " + Ours);
    if (!Decoder)
      if (Error Failed = Disassembler::create(File).moveInto(Decoder))
        return Failed;
    Expected<ConvertedYaml> Converted = convertYaml(Whole, File, *Decoder);
    if (!Converted)
      return failure(input().Path + ": " + toString(Converted.takeError()));
    if (Converted->Misfits != 0)
      Report.Warnings.push_back(Report.Damage.describe(
          0, "blocks and edges left out because they cannot be placed in '" +
                 File.path() + "': " + Twine(Converted->Misfits)));
    Raw.add(Converted->Raw, input().Weight);
    return Error::success();
  }

  Error addHwp(InputStream &In) {
    Expected<StringRef> Bytes = peekHwp(In);
    if (!Bytes)
      return Bytes.takeError();
    Expected<std::unique_ptr<HwpReader>> Reader =
        HwpReader::open(MemoryBuffer::getMemBuffer(*Bytes, In.name(), false));
    if (!Reader)
      return Reader.takeError();
    Expected<Profile> Bound = (*Reader)->readAll();
    if (!Bound || Bound->Functions.empty())
      return Bound.takeError();
    GaveRecords = true;
    if (!Bound->Events.empty())
      noteEvents(Bound->Events);
    if (!Settings.CheckOnly) {
      std::lock_guard Guard(Shared.Lock);
      Shared.Loaded.Bound.add(std::move(*Bound), input().Weight);
    }
    return Error::success();
  }

  SharedState &Shared;
  const LoadSettings &Settings;
  RawProfile Raw;
  BranchCache Cache{Raw};
  TraitTable Traits;
  std::unique_ptr<Disassembler> Decoder;

  // These describe the input that is being read.
  size_t Position = 0;
  bool GaveRecords = false;
};

} // namespace

LoadedProfiles loadInputs(ArrayRef<MergeInput> Inputs,
                          const LoadSettings &Settings,
                          function_ref<void(const InputReport &)> Report) {
  // Each thread holds a file open, and the limit on open files can be as low as
  // 256.
  constexpr size_t MaxThreads = 64;
  SharedState Shared{Inputs, Settings, Report};
  size_t Threads = hardware_concurrency(Settings.Jobs).compute_thread_count();
  Threads = std::min({Threads, Inputs.size(), MaxThreads});
  DefaultThreadPool Pool(hardware_concurrency(Threads));
  std::vector<std::shared_future<void>> Workers(Threads);
  for (std::shared_future<void> &Each : Workers)
    Each = Pool.async([&] { Worker(Shared).run(); });
  Pool.wait();
  // The pool keeps a worker's exception to itself until it is asked.
  for (const std::shared_future<void> &Each : Workers)
    Each.get();
  return std::move(Shared.Loaded);
}

} // namespace hotweave
