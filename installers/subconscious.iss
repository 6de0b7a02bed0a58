; The per-user installer. installers/windows.py sets Version, Publisher, Programs, Icon and Signed.
; The data is in %USERPROFILE%\.subconscious, which nothing here names.

#ifdef Signed
  #define SignFlag "signonce"
#else
  #define SignFlag ""
#endif

[Setup]
; An upgrade finds the earlier version by this, so it must never change.
AppId={{6F0B7C52-3D1E-4A8B-9C47-5E2A81D0B6F3}
AppName=Subconscious
AppVersion={#Version}
AppPublisher={#Publisher}
VersionInfoVersion={#Version}
PrivilegesRequired=lowest
DefaultDirName={userpf}\Subconscious
DisableDirPage=yes
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
; The tray app and agents' MCP servers hold files open, and have no window to close.
CloseApplications=force
RestartApplications=no
SolidCompression=yes
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\subconscious-desktop.exe
WizardStyle=modern
#ifdef Signed
SignTool=signtool
#endif

[Messages]
UninstalledAll=%1 was removed. Your data and models were kept.

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Programs}\*.exe"; DestDir: "{app}"; Flags: ignoreversion {#SignFlag}
Source: "{#Programs}\_internal\*"; DestDir: "{app}\_internal"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{userprograms}\Subconscious"; Filename: "{app}\subconscious-desktop.exe"

[Registry]
; The app makes these, to start at login and to notify.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueName: "Subconscious"; Flags: dontcreatekey uninsdeletevalue
Root: HKCU; Subkey: "Software\Classes\AppUserModelId\Subconscious"; Flags: dontcreatekey uninsdeletekey

[Run]
Filename: "{app}\subconscious-desktop.exe"; Description: "Start Subconscious"; Flags: nowait postinstall skipifsilent

[UninstallRun]
; CloseApplications does not cover uninstalling.
Filename: "{sys}\taskkill.exe"; Parameters: "/F /FI ""USERNAME eq {username}"" /IM subconscious-desktop.exe /IM subconscious.exe"; Flags: runhidden; RunOnceId: "Stop"
