# A release is signed if these secrets are set:
#   MACOS_CERTIFICATE (a Developer ID .p12 in base64) and MACOS_CERTIFICATE_PASSWORD sign the app and the .dmg.
#   With them, APPLE_ID, APPLE_TEAM_ID and APPLE_APP_PASSWORD notarise the .dmg.
#   WINDOWS_CERTIFICATE (a .pfx in base64) and WINDOWS_CERTIFICATE_PASSWORD sign the programs and the installer.
# To sign a local build, set MACOS_SIGNING_IDENTITY and MACOS_NOTARY_PROFILE, or set WINDOWS_CERTIFICATE_THUMBPRINT
# and put signtool on the PATH.
name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Run the tests that need no Dovecot
        if: runner.os != 'Linux'
        run: python installers/bootstrap.py test -m "not dovecot"

  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux build needs a glibc at least as new as its builder's, so the builder is the oldest Ubuntu that it should fit.
        os: [ubuntu-22.04, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # Only a release is signed, and only on a system whose certificate is there.
      SIGN_MACOS: ${{ github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
      SIGN_WINDOWS: ${{ github.ref_type == 'tag' && secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install the libraries that Qt links to
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          xargs sudo apt-get install -y -qq --no-install-recommends < installers/build-packages.txt

      - name: Import the macOS certificate
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          key=$(uuidgen)
          security create-keychain -p "$key" signing.keychain
          security set-keychain-settings -t 7200 signing.keychain
          security unlock-keychain -p "$key" signing.keychain
          security list-keychains -d user -s signing.keychain login.keychain
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/signing.p12"
          security import "$RUNNER_TEMP/signing.p12" -k signing.keychain -P "$PASSWORD" -T /usr/bin/codesign
          rm "$RUNNER_TEMP/signing.p12"
          security set-key-partition-list -S apple-tool:,apple: -k "$key" signing.keychain > /dev/null
          echo "MACOS_SIGNING_IDENTITY=Developer ID Application" >> "$GITHUB_ENV"
          if [[ -n $APPLE_ID ]]; then
            xcrun notarytool store-credentials notary \
              --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
            echo "MACOS_NOTARY_PROFILE=notary" >> "$GITHUB_ENV"
          fi

      - name: Import the Windows certificate
        if: runner.os == 'Windows' && env.SIGN_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = "$env:RUNNER_TEMP\signing.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $certificate = Import-PfxCertificate $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "WINDOWS_CERTIFICATE_THUMBPRINT=$($certificate.Thumbprint)" >> $env:GITHUB_ENV
          $tools = Get-Item "${env:ProgramFiles(x86)}\Windows Kits\10\bin\*\x64\signtool.exe"
          $tools[-1].DirectoryName >> $env:GITHUB_PATH

      - name: Build
        run: python -m installers.build

      - name: Install the .deb and try it with a real model
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y -qq --no-install-recommends ./dist/*.deb
          python -m installers.smoke /usr/bin --model smollm2-135m

      - name: Open the .dmg and try it with a real model
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/image"
          python -m installers.smoke "$RUNNER_TEMP/image/Subconscious.app/Contents/MacOS" --model smollm2-135m

      - name: Run the installer, try it with a real model, and uninstall
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $app = "$env:LOCALAPPDATA\Programs\Subconscious"
          Start-Process (Get-Item dist\*.exe).FullName "/VERYSILENT /SUPPRESSMSGBOXES" -Wait
          python -m installers.smoke $app --model smollm2-135m
          if ($LASTEXITCODE) { exit 1 }
          & "$app\subconscious.exe" config set me "Alex Kim"
          Start-Process "$app\unins000.exe" "/VERYSILENT /SUPPRESSMSGBOXES" -Wait
          if (Test-Path "$app\subconscious.exe") { throw "The app is still there." }
          if (-not (Test-Path "$env:USERPROFILE\.subconscious\settings.toml")) { throw "The data is gone." }

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ runner.os }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Attach the installers and their checksums to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [[ ! -f subconscious_${GITHUB_REF_NAME#v}_amd64.deb ]]; then
            echo "The tag $GITHUB_REF_NAME is not the version in pyproject.toml." >&2
            exit 1
          fi
          cat ./*.sha256 > SHA256SUMS
          rm ./*.sha256
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
