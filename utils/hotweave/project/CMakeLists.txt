hotweave_add_library(HotweaveProject
  BuildState.cpp
  BuiltProgram.cpp
  Cargo.cpp
  ClangCommand.cpp
  Compilations.cpp
  CompilerWrapper.cpp
  Copies.cpp
  Diagnosis.cpp
  Files.cpp
  ProfileFolder.cpp
  ProgramTraining.cpp
  ProjectBuild.cpp
  RememberedLink.cpp
  RustcWrapper.cpp
  Summary.cpp)
target_link_libraries(HotweaveProject PUBLIC HotweavePipeline)
