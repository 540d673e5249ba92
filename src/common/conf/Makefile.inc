# The reader of coppice.conf. It adds to src_common_libcommon_la_SOURCES.
