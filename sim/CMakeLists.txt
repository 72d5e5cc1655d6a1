find_package(Eigen3 REQUIRED NO_MODULE)

rfsim_library(sim analysis backend cpu cpu/wave map paths physics scene)
target_link_libraries(rfsim_sim PUBLIC rfsim_geometry PRIVATE Eigen3::Eigen)

# Loops over lanes may evaluate both sides of a branch, and may gather.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(cpu/wave/avx2.cpp cpu/wave/avx512.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-mtune=skylake;-mprefer-vector-width=512;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
endif()
