atomcheck_module(USES codec ptx LINKS tomlplusplus::tomlplusplus Boost::headers)
