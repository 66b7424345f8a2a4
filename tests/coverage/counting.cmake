# The build of `make coverage`. The library is declared in every build, so that clang-tidy knows its file.
add_library(penstock_counted_exit STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/exit.c)
if(PENSTOCK_COVERAGE)
    link_libraries(penstock_counted_exit)
    add_link_options(--coverage -Wl,--wrap=_exit,--undefined=__wrap__exit)
    add_compile_options(--coverage -fprofile-update=atomic)
    # Without optimisation, each line keeps its own count.
    set(CMAKE_C_FLAGS_RELEASE "-O0")
endif()
