// Searches one folder at a time, so that few files are ever open.

#include "profile/merge/InputList.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <cmath>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

Expected<MergeInput> parseWeightedInput(StringRef Text) {
  auto [Number, Path] = Text.split(',');
  uint64_t Weight = 0;
  if (Number.getAsInteger(10, Weight) || Weight == 0 || Path.empty())
    return failure("--weighted-input takes WEIGHT,FILE with a positive "
                   "whole weight, not '" +
                   Text + "'");
  return MergeInput{Path.str(), Weight};
}

Expected<SharedInput> parseSharedInput(StringRef Text) {
  auto [Number, Path] = Text.split(',');
  double Share = 0;
  if (!to_float(Number, Share) || !std::isfinite(Share) || Share <= 0 ||
      Path.empty())
    return failure("--weighted-share takes SHARE,FILE with a positive share, "
                   "such as 7 or 0.7, not '" +
                   Text + "'");
  return SharedInput{Path.str(), Share};
}

static Error addFolder(const MergeInput &Folder,
                       std::vector<fs::UniqueID> Ancestors, InputList &List) {
  fs::UniqueID Id;
  std::error_code Cause = fs::getUniqueID(Folder.Path, Id);
  if (Cause)
    return createFileError(Folder.Path, Cause);
  if (is_contained(Ancestors, Id)) {
    List.PassedOver.push_back(Folder.Path + ": a link to a folder above it");
    return Error::success();
  }
  Ancestors.push_back(Id);

  std::vector<std::pair<std::string, fs::file_type>> Entries;
  for (fs::directory_iterator Entry(Folder.Path, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    Entries.emplace_back(Entry->path(), Entry->type());
  if (Cause)
    return createFileError(Folder.Path, Cause);
  sort(Entries);

  for (auto &[Path, Type] : Entries) {
    if (Type == fs::file_type::directory_file) {
      if (Error Failed = addFolder({Path, Folder.Weight}, Ancestors, List))
        return Failed;
    } else if (Type != fs::file_type::regular_file) {
      List.PassedOver.push_back(Path + ": not a regular file");
    } else if (isUnfinishedOutput(Path)) {
      List.PassedOver.push_back(Path + ": another merge's unfinished output");
    } else {
      List.Files.push_back({std::move(Path), Folder.Weight});
    }
  }
  return Error::success();
}

Expected<InputList> expandInputs(ArrayRef<MergeInput> Named) {
  InputList List;
  for (const MergeInput &Input : Named) {
    if (Input.Path == "-" || !fs::is_directory(Input.Path))
      List.Files.push_back(Input);
    else if (Error Failed = addFolder(Input, {}, List))
      return Failed;
  }
  if (List.Files.empty())
    return failure("no inputs" +
                   (Named.empty() ? "" : " in '" + Named[0].Path + "'"));
  return List;
}

} // namespace hotweave
