// Compares two profiles by where their counts lie, whatever their totals.

#ifndef HOTWEAVE_PROFILE_MERGE_OVERLAP_H
#define HOTWEAVE_PROFILE_MERGE_OVERLAP_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/formats/yaml/Yaml.h"
#include <map>
#include <optional>

namespace hotweave {

/// A profile reduced to counts by function and by record.
class Distribution {
public:
  explicit Distribution(const RawProfile &Raw);
  explicit Distribution(const YamlProfile &Whole);
  explicit Distribution(const Profile &Bound);
  /// Starts empty. \p Naming says how the caller names its records.
  explicit Distribution(llvm::StringRef Naming) : Naming(Naming) {}

  void add(llvm::StringRef Function, uint64_t Record, double Count);
  /// Functions that get the same name become one.
  void rename(llvm::function_ref<std::string(llvm::StringRef)> NewName);

  double total() const { return Total; }
  const std::map<std::string, double, std::less<>> &functions() const {
    return Functions;
  }

  struct Change {
    std::string Name;
    /// The function's share of each profile, from 0 to 1.
    double Before = 0, After = 0;
    /// Whether it is hot in only one profile, with many times the share that it
    /// has in the other.
    bool ChangesHeat = false;
  };
  /// An overlap is the sum, over all items, of the smaller of the two shares:
  /// 1 for proportional profiles, 0 for those with nothing in common.
  struct Comparison {
    double FunctionOverlap = 0;
    /// Nothing if the two name their records in different ways.
    std::optional<double> RecordOverlap;
    /// Functions whose share differs, the largest difference first.
    std::vector<Change> Changes;
  };
  /// Both totals must be positive.
  Comparison compare(const Distribution &After) const;

private:
  double leastHotShare() const;

  /// Equal for profiles whose records can be compared.
  std::string Naming;
  std::map<std::string, double, std::less<>> Functions;
  /// By a hash of what names the record.
  std::map<uint64_t, double> Records;
  double Total = 0;
};

} // namespace hotweave

#endif
