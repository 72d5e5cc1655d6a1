# `cmake --install`, the Debian package, and the parts of the Python wheel that are not Python.

# The modules that are loaded at run time. Each is built only where its library is found.
set(modules "")
foreach(module rfsim_gdal rfsim_mpi)
  if(TARGET ${module})
    list(APPEND modules ${module})
  endif()
endforeach()

if(SKBUILD)
  add_subdirectory(python)
  add_custom_target(rfsim_python_package)
  add_dependencies(rfsim_python_package rfsim _core ${modules})
  install(TARGETS rfsim DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS _core ${modules} DESTINATION rfsim)
  install(TARGETS ${modules} DESTINATION ${SKBUILD_DATA_DIR}/lib/rfsim)
  return()
endif()

# One shared library, so that a program that uses rfsim needs none of the libraries that rfsim uses.
add_library(rfsim_shared SHARED)
foreach(name base geometry import sim cuda io app)
  if(TARGET rfsim_${name})
    target_sources(rfsim_shared PRIVATE $<TARGET_OBJECTS:rfsim_${name}>)
  endif()
endforeach()
target_link_libraries(rfsim_shared PRIVATE rfsim_app)
target_include_directories(rfsim_shared INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(rfsim_shared INTERFACE cxx_std_20)
set_target_properties(rfsim_shared PROPERTIES OUTPUT_NAME rfsim EXPORT_NAME rfsim LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Always lib/, not lib64/ or the like: the program looks for its modules in ../lib/rfsim.
install(TARGETS rfsim DESTINATION bin)
install(TARGETS rfsim_shared EXPORT rfsim DESTINATION lib)
install(TARGETS ${modules} DESTINATION lib/rfsim)
install(DIRECTORY include/rfsim DESTINATION include)
install(DIRECTORY scenes schema DESTINATION share/rfsim OPTIONAL PATTERN regression EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/rfsim OPTIONAL)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/rfsim)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(rfsimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT rfsim NAMESPACE rfsim:: FILE rfsimConfig.cmake DESTINATION lib/cmake/rfsim)
install(FILES ${PROJECT_BINARY_DIR}/rfsimConfigVersion.cmake DESTINATION lib/cmake/rfsim)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rfsim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Coverage maps and multipath channels of cities, on an NVIDIA GPU or the CPU.")
include(CPack)
