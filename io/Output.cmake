# What the writers and the map projection need. Included after rfsim_io is made.
find_path(RFSIM_STB_INCLUDE stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_path(RFSIM_DEFLATE_INCLUDE libdeflate.h REQUIRED)
find_library(RFSIM_DEFLATE_LIBRARY deflate REQUIRED)
find_file(RFSIM_FONT DejaVuSans.ttf REQUIRED DOC "The TrueType font that is built into the program for pictures"
  PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF truetype)

target_include_directories(rfsim_io SYSTEM PRIVATE ${RFSIM_STB_INCLUDE} ${RFSIM_DEFLATE_INCLUDE})
target_link_libraries(rfsim_io PRIVATE ${RFSIM_DEFLATE_LIBRARY})
find_package(PkgConfig REQUIRED)
pkg_check_modules(RFSIM_TEXT REQUIRED IMPORTED_TARGET GLOBAL fontconfig harfbuzz)
pkg_check_modules(RFSIM_ZIP REQUIRED IMPORTED_TARGET GLOBAL minizip)
pkg_check_modules(RFSIM_PROJECTION REQUIRED IMPORTED_TARGET GLOBAL geographiclib)
target_link_libraries(rfsim_io PRIVATE PkgConfig::RFSIM_TEXT PkgConfig::RFSIM_ZIP PkgConfig::RFSIM_PROJECTION)
set_source_files_properties(picture/font.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
rfsim_embed(rfsim_io picture_font ${RFSIM_FONT})
foreach(file page.html page.css data.js map_view.js city_view.js charts.js coverage.js main.js)
  string(MAKE_C_IDENTIFIER report_${file} name)
  rfsim_embed(rfsim_io ${name} report/web/${file})
endforeach()
