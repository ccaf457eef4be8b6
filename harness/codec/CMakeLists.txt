atomcheck_module(USES model LINKS nlohmann_json::nlohmann_json simdjson::simdjson
  TEST_LINKS atomcheck_generate rapidcheck::rapidcheck)
