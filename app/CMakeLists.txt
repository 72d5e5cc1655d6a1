find_package(Eigen3 REQUIRED NO_MODULE)

rfsim_library(app calibration optimization)
target_link_libraries(rfsim_app PUBLIC rfsim_io rfsim_sim rfsim_cuda PRIVATE Eigen3::Eigen)

include(${CMAKE_CURRENT_SOURCE_DIR}/Cluster.cmake OPTIONAL)
