find_package(Eigen3 REQUIRED NO_MODULE)

rfsim_library(sim scene physics device plan map paths network analysis cpu cpu/wave backend)
target_link_libraries(rfsim_sim PUBLIC rfsim_geometry PRIVATE Eigen3::Eigen)
# It compiles every pass once more, and no solve waits for it.
set_source_files_properties(backend/emulation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> COMPILE_DEFINITIONS RFSIM_PLAIN_INLINE)
# With this vectoriser, GCC 12 rounds a path's fields otherwise than the source says, and otherwise than Clang does.
set_source_files_properties(cpu/path_passes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Loops over lanes may evaluate both sides of a branch, and may gather.
  set(lanes -fopenmp-simd -fno-trapping-math -mtune=skylake -mprefer-vector-width=512
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  set(avx2 -mavx2 -mfma -mbmi -mpopcnt)
  set(avx512 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  foreach(target avx2 avx512)
    set_source_files_properties(cpu/wave/${target}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
      COMPILE_OPTIONS "${lanes}")
    set_source_files_properties(cpu/wave/${target}_bounce.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
      COMPILE_OPTIONS "${lanes};${${target}}")
  endforeach()
endif()
