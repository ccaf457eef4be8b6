# Everything that builds, tests and lints atomcheck. CUDA stays at 12.9: 13 cannot target sm_61.
name: atomcheck
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-nvcc=12.9.86
  - cuda-nvrtc-dev=12.9
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - cli11=2.7
  - fmt=12.2
  - gtest=1.17
  - libboost-devel=1.90
  - mpfr=4.2
  - nlohmann_json=3.12
  - rapidcheck=2023.4.13
  - simdjson=4.6
  - tomlplusplus=3.3
  - libz3=4.16
  - libclang13=23.1
  - clang-tools=22.1
  - clang-22=22.1
  - shellcheck=0.11
  - python=3.14
  - pip=26
  - mypy=1
  - ruff=0.16
  - actionlint=1.7
