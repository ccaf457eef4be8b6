atomcheck_module(USES codec LINKS tomlplusplus::tomlplusplus)
