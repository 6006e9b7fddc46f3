version: 2
updates:
  - package-ecosystem: uv
    directories:
      - /plugins/beds
      - /plugins/pond
    schedule:
      interval: weekly
