atomcheck_module(USES model probe LINKS Boost::headers nlohmann_json::nlohmann_json TEST_LINKS nlohmann_json::nlohmann_json)
