atomcheck_module(USES model LINKS nlohmann_json::nlohmann_json)
