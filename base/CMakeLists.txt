find_package(fmt REQUIRED)
find_package(ICU REQUIRED uc)
rfsim_library(base)
target_link_libraries(rfsim_base PUBLIC fmt::fmt PRIVATE ICU::uc ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "RFSIM_VERSION=\"${PROJECT_VERSION}\"" SKIP_UNITY_BUILD_INCLUSION ON)
