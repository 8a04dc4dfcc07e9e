// The Maker of `hotweave optimize`, which makes one program by running the
// user's link command.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_SINGLELINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_SINGLELINK_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/tune/Remedy.h"

namespace hotweave {

struct SingleLinkSettings {
  /// Existing files to follow, if any.
  ProfileFiles Reused;
  /// Lets a recording of the output be a guide.
  bool Probes = false;
  /// Where a recorded profile is kept; by default `OUTPUT.hwp`.
  std::string SaveAs;
  /// Those that an earlier `--tune` chose.
  Remedies Chosen;
};

class SingleLink : public Maker {
public:
  SingleLink(Relink &Link, const PipelineRequest &Request,
             SingleLinkSettings Settings);

  bool hasGuides() const override { return !Settings.Reused.Guide.empty(); }
  bool recordableIsPlain() const override { return !Settings.Probes; }
  /// The output, the kept profile and the kept guide are replaced together, and
  /// only if all steps succeed.
  llvm::Error guard(llvm::function_ref<llvm::Error()> Steps) override;
  llvm::Error make(Variant Wanted) override;
  std::vector<Program *> programs() override { return {&Only}; }
  llvm::Error
  whileTraining(llvm::function_ref<llvm::Error()> Training) override;
  void showVerdicts(llvm::ArrayRef<Verdict> Verdicts) override;
  llvm::Error summarize() override;
  llvm::Expected<Interval> compare(Measurement &Timing) override;
  llvm::Expected<Interval> compareWith(const FolderSettings &Other,
                                       Measurement &Timing) override;
  llvm::Error keepProfiles() override;
  std::string workFolder() const override { return Link.folder(); }

private:
  std::string copyOf(Variant Made) const;
  llvm::Error link(Variant Wanted, const FolderSettings &With);
  llvm::Expected<Interval> alternate(Measurement &Timing,
                                     const std::string &Baseline);
  std::string flagsToReuse() const;

  Relink &Link;
  SingleLinkSettings Settings;
  std::string ReportPath, JsonPath;
  bool Tunes;
  Program Only;
  /// A copy of a build without remedies that this run has made, if any.
  std::string Untuned;
  /// Where the recordings are kept. Either path may be empty.
  ProfileFiles Kept;
};

} // namespace hotweave

#endif
