# What `make install` and `make package` put where.
include(GNUInstallDirs)

install(TARGETS penstock pmcmd)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC)
install(FILES bench/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/bench)
foreach(program penstock pmcmd)
    install(FILES packaging/completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
# Debian's zsh looks in one folder under /usr, and in another under any other prefix.
install(CODE [[
    set(ZSH_FOLDER site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES "(^|/)usr/?$")
        set(ZSH_FOLDER vendor-completions)
    endif()
]])
install(FILES packaging/completion.sh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${ZSH_FOLDER}" RENAME _penstock)
install(DIRECTORY ${CMAKE_BINARY_DIR}/man1 TYPE MAN)

add_custom_command(OUTPUT man1/penstock.1.gz COMMAND ${CMAKE_SOURCE_DIR}/packaging/write-manual.sh ${CMAKE_BINARY_DIR}
    DEPENDS penstock pmcmd packaging/write-manual.sh)
add_custom_target(manual DEPENDS man1/penstock.1.gz)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Penstock project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs Informatica PowerCenter jobs from their XML exports")
set(CPACK_PACKAGE_DESCRIPTION "An engine for exported mappings and workflows, with test-data plans and a hub.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Graphviz is loaded only when a report is drawn, so dpkg-shlibdeps cannot see it. Its package has the plug-ins.
string(REPLACE ".so." "" GRAPHVIZ_PACKAGE "${GRAPHVIZ_LIBRARY}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "tzdata, ${GRAPHVIZ_PACKAGE}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "odbc-mariadb, odbc-postgresql, sqlite3")
include(CPack)
