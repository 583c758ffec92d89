# Run by cpack: adds the packages that the program links to.
set(folder ${CPACK_PACKAGE_DIRECTORY}/_CPack_Packages/scan)
file(WRITE ${folder}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O ${CPACK_SCANNED_PROGRAM} WORKING_DIRECTORY ${folder}
                OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "shlibs:Depends=" "" found "${found}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${found}")
