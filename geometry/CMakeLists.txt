find_package(TBB REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(embree 4 QUIET)
if(NOT embree_FOUND)
  find_package(embree 3.13 REQUIRED)
endif()

rfsim_library(geometry)
target_link_libraries(rfsim_geometry PUBLIC rfsim_base TBB::tbb embree PRIVATE Eigen3::Eigen)
target_compile_definitions(rfsim_geometry PUBLIC RFSIM_EMBREE_VERSION=${embree_VERSION_MAJOR})

# Readers of mesh files are a library of their own, so that the solver does not link them.
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/import/CMakeLists.txt)
  add_subdirectory(import)
endif()
