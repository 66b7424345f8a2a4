# What `make install` and `make package` put where.
include(GNUInstallDirs)

install(TARGETS penstock pmcmd)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME penstock)
install(FILES packaging/completion.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _penstock)
install(DIRECTORY ${CMAKE_BINARY_DIR}/man1 TYPE MAN)

add_custom_target(manual COMMAND ${CMAKE_SOURCE_DIR}/packaging/write-manual.sh ${CMAKE_BINARY_DIR} DEPENDS penstock pmcmd)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Penstock project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs Informatica PowerCenter jobs from their XML exports")
set(CPACK_PACKAGE_DESCRIPTION "An engine for exported mappings and workflows, with test-data plans and a hub.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Graphviz is loaded only when a report is drawn, so dpkg-shlibdeps cannot see it.
string(REPLACE ".so." "" GRAPHVIZ_PACKAGE "${GRAPHVIZ_LIBRARY}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "tzdata, ${GRAPHVIZ_PACKAGE}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
