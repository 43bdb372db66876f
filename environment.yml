# conda env create -f environment.yml && conda activate shaderlab && shaderlab lab
name: shaderlab
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
  - pip:
      - .
