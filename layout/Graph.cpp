#include "layout/Graph.h"
#include "profile/support/Counts.h"
#include <algorithm>

namespace hotweave {

void Graph::raiseNodeCounts() {
  std::vector<uint64_t> In(Nodes.size()), Out(Nodes.size());
  for (const Edge &Jump : Edges) {
    addCount(Out[Jump.From], Jump.Count);
    addCount(In[Jump.To], Jump.Count);
  }
  for (size_t I = 0; I < Nodes.size(); ++I)
    Nodes[I].Count = std::max({Nodes[I].Count, In[I], Out[I]});
}

} // namespace hotweave
