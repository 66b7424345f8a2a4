# Every build knows how to compile the fuzz targets, for clang-tidy's sake. Only one with clang's fuzzer links them.
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS tests/fuzz/*.c)
add_executable(fuzzer EXCLUDE_FROM_ALL ${FUZZ_SOURCES} tests/unit/expr/harness.c)
target_include_directories(fuzzer PRIVATE tests/unit)
target_link_libraries(fuzzer PRIVATE penstock_cli -fsanitize=fuzzer)

# See fence.c and thrift.c.
foreach(CALL open mkdir sqlite3_open usleep pst_hive_connect pst_hive_exchange)
    target_link_options(fuzzer PRIVATE LINKER:--wrap=${CALL})
endforeach()
foreach(CALL fork posix_spawn posix_spawnp curl_easy_perform PQconnectdbParams SQLDriverConnect SQLDriverConnectW
        sqlite3_open_v2)
    target_link_options(fuzzer PRIVATE LINKER:--wrap=${CALL},--defsym=__wrap_${CALL}=fuzz_forbidden_call)
endforeach()
