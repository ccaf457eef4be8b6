atomcheck_module(USES model LINKS Boost::headers TEST_LINKS nlohmann_json::nlohmann_json)
