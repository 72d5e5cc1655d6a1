find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TinyGLTF REQUIRED)
find_package(pugixml REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

rfsim_library(io format document table antenna geo sections sources scene picture report results)
target_link_libraries(rfsim_io
  PUBLIC rfsim_sim
  PRIVATE $<TARGET_NAME_IF_EXISTS:rfsim_import> $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>
          nlohmann_json::nlohmann_json pugixml::pugixml TinyGLTF::TinyGLTF PNG::PNG ZLIB::ZLIB ${CMAKE_DL_LIBS})

include(${CMAKE_CURRENT_SOURCE_DIR}/Output.cmake)
add_subdirectory(geo/gdal)
