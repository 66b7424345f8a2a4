cmake_minimum_required(VERSION 3.18)
project(penstock VERSION 0.1.0 LANGUAGES C)

set(PENSTOCK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(PENSTOCK_COVERAGE "Count the lines that run, for make coverage" OFF)
option(PENSTOCK_WARNINGS_ARE_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
# Assertions stay on in releases: a crash is better than a wrong row.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")

add_compile_definitions(_GNU_SOURCE PCRE2_CODE_UNIT_WIDTH=8)
# A fused multiply-add would make results differ between processors.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(PENSTOCK_WARNINGS_ARE_ERRORS)
    add_compile_options(-Werror)
endif()
if(PENSTOCK_SANITIZE)
    set(CMAKE_C_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer")
    add_compile_options(-fsanitize=${PENSTOCK_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${PENSTOCK_SANITIZE})
endif()
if(PENSTOCK_SANITIZE MATCHES fuzzer)
    # Unlike gcc, clang does not define the second, which fences off the pieces of an arena.
    add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION __SANITIZE_ADDRESS__)
endif()

include(tests/coverage/counting.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
    libxml-2.0 icu-uc icu-i18n libpcre2-8 libcrypto libxxhash sqlite3 libpq odbc yaml-0.1 jansson zlib libzstd libcurl
    libmicrohttpd)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.c)
file(GLOB CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB PMCMD_SOURCES CONFIGURE_DEPENDS src/cli/pmcmd/*.c)
set(LIBRARY_MEMORY "${CMAKE_SOURCE_DIR}/src/base/library_memory.c")
list(REMOVE_ITEM CORE_SOURCES ${CLI_SOURCES} ${PMCMD_SOURCES} ${LIBRARY_MEMORY})
list(FILTER CLI_SOURCES EXCLUDE REGEX "/main[.]c$")

add_library(penstock_core STATIC ${CORE_SOURCES})
target_include_directories(penstock_core PUBLIC src)
target_link_libraries(penstock_core PUBLIC PkgConfig::LIBRARIES Threads::Threads m)

# The report loads Graphviz only when it draws, by the name with the major version, and embeds the files of its page.
pkg_check_modules(GRAPHVIZ REQUIRED libgvc)
get_filename_component(GRAPHVIZ_FILE "${pkgcfg_lib_GRAPHVIZ_gvc}" REALPATH)
string(REGEX MATCH "libgvc[.]so[.][0-9]+" GRAPHVIZ_LIBRARY "${GRAPHVIZ_FILE}")
target_link_libraries(penstock_core PUBLIC ${CMAKE_DL_LIBS})
set_source_files_properties(src/migrate/report/layout.c PROPERTIES COMPILE_OPTIONS "-isystem;${GRAPHVIZ_INCLUDEDIR}/graphviz"
    COMPILE_DEFINITIONS PENSTOCK_GRAPHVIZ_LIBRARY="${GRAPHVIZ_LIBRARY}")
file(GLOB PAGE_FILES CONFIGURE_DEPENDS src/migrate/report/page/*)
set_source_files_properties(src/migrate/report/report.c PROPERTIES OBJECT_DEPENDS "${PAGE_FILES}"
    COMPILE_DEFINITIONS PENSTOCK_PAGE_FOLDER="${CMAKE_SOURCE_DIR}/src/migrate/report/page")

# The program carries its Spark driver.
set(SPARK_DRIVER "${CMAKE_SOURCE_DIR}/src/cluster/driver.py")
set_source_files_properties(src/cluster/spark.c PROPERTIES OBJECT_DEPENDS "${SPARK_DRIVER}"
    COMPILE_DEFINITIONS PENSTOCK_SPARK_DRIVER="${SPARK_DRIVER}")

add_library(penstock_cli STATIC ${CLI_SOURCES})
target_compile_definitions(penstock_cli PUBLIC PENSTOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(penstock_cli PUBLIC penstock_core)

add_executable(penstock src/cli/main.c)
target_link_libraries(penstock PRIVATE penstock_cli)
add_executable(pmcmd ${PMCMD_SOURCES})
target_link_libraries(pmcmd PRIVATE penstock_cli)
if(NOT PENSTOCK_SANITIZE)
    target_sources(penstock PRIVATE ${LIBRARY_MEMORY})
    target_sources(pmcmd PRIVATE ${LIBRARY_MEMORY})
endif()

file(GLOB_RECURSE UNIT_SOURCES CONFIGURE_DEPENDS tests/unit/*.c)
# Criterion is not looked for, since `make test` may install it after `make demo` has configured this build.
add_executable(unit_tests EXCLUDE_FROM_ALL ${UNIT_SOURCES})
target_include_directories(unit_tests PRIVATE tests/unit)
target_compile_definitions(unit_tests PRIVATE PENSTOCK_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE penstock_core criterion)

# The tests preload this into the program, which has no way of its own to be given faults.
add_library(fault_seam MODULE EXCLUDE_FROM_ALL tests/faults/seam.c)
target_compile_options(fault_seam PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(fault_seam PRIVATE -fno-sanitize=all)

include(tests/fuzz/fuzz.cmake)
include(packaging/install.cmake)
