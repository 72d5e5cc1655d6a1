# Each subfolder with *_test.cpp files is one GoogleTest program, linked against every library.
find_package(GTest REQUIRED)

set(libraries "")
foreach(name base geometry import sim cuda io app bench)
  if(TARGET rfsim_${name})
    list(APPEND libraries rfsim_${name})
  endif()
endforeach()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(rfsim_test_support STATIC ${support_sources})
rfsim_configure(rfsim_test_support)
target_link_libraries(rfsim_test_support PUBLIC ${libraries} GTest::gtest GTest::gmock)
target_compile_options(rfsim_test_support PUBLIC $<$<CONFIG:Release>:-O1>)
set_source_files_properties(support/files.cpp PROPERTIES
  COMPILE_DEFINITIONS "RFSIM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(area ${areas})
  file(GLOB tests CONFIGURE_DEPENDS ${area}/*_test.cpp)
  if(tests)
    file(GLOB sources CONFIGURE_DEPENDS ${area}/*.cpp)
    add_executable(${area}_tests ${sources})
    rfsim_configure(${area}_tests)
    set_target_properties(${area}_tests PROPERTIES UNITY_BUILD ON)
    target_link_libraries(${area}_tests PRIVATE rfsim_test_support GTest::gtest_main)
    include(GoogleTest)
    # Some tests call python3, and need the NumPy that scripts/setup installs.
    gtest_discover_tests(${area}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
      PROPERTIES ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/.venv/bin)
  endif()
endforeach()
