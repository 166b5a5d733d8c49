; The Windows installer: for one user, with no need of an administrator.
Unicode true
!cd ../..
!searchparse /file pyproject.toml `version = "` VERSION `"`
!define BUNDLE build\windows\bundle
!define ENTRY Software\Microsoft\Windows\CurrentVersion\Uninstall\Boundary
!define PROJECT Software\Classes\Boundary.Project
; This folder is on every user's PATH, which an installer then need not rewrite.
!define COMMAND $LOCALAPPDATA\Microsoft\WindowsApps\boundary-gui.cmd
!define FOLDER Programs\Boundary

Name Boundary
OutFile dist\boundary-gui-${VERSION}-windows-setup.exe
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
BrandingText "Boundary ${VERSION}"

!include LogicLib.nsh
!include MUI2.nsh
!define MUI_ICON ${BUNDLE}\icon.ico
!define MUI_UNICON ${BUNDLE}\icon.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP ${BUNDLE}\panel.bmp
!define MUI_WELCOMEPAGE_TEXT "Boundary finds the boundary in a noisy image.$\r$\n$\r$\n\
  It will be installed for you alone, with an entry in the Start menu."
!define MUI_FINISHPAGE_RUN $INSTDIR\Boundary.exe
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program's files are locked, so it would be left half removed.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} $INSTDIR\${PROGRAM}
    ClearErrors
    FileOpen $0 $INSTDIR\${PROGRAM} a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close Boundary, then try again." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

!macro RemoveProgram
  StrCpy $INSTDIR $LOCALAPPDATA\${FOLDER}
  !insertmacro RequireClosed Boundary.exe
  !insertmacro RequireClosed boundary-gui.exe
  RMDir /r $INSTDIR\_internal
  Delete $INSTDIR\Boundary.exe
  Delete $INSTDIR\boundary-gui.exe
  Delete $INSTDIR\NOTICES.txt
  Delete $INSTDIR\uninstall.exe
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; the associations have changed
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath $INSTDIR
  File /r ${BUNDLE}\boundary-gui\*
  File ${BUNDLE}\NOTICES.txt
  WriteUninstaller $INSTDIR\uninstall.exe
  CreateShortcut /NoWorkingDir $SMPROGRAMS\Boundary.lnk $INSTDIR\Boundary.exe

  CreateDirectory $LOCALAPPDATA\Microsoft\WindowsApps
  FileOpen $0 ${COMMAND} w
  FileWrite $0 '@"%LOCALAPPDATA%\${FOLDER}\boundary-gui.exe" %*$\r$\n'
  FileClose $0

  WriteRegStr HKCU Software\Classes\.boundary "" Boundary.Project
  WriteRegStr HKCU ${PROJECT} "" "Boundary project"
  WriteRegStr HKCU ${PROJECT}\DefaultIcon "" $INSTDIR\Boundary.exe,0
  WriteRegStr HKCU ${PROJECT}\shell\open\command "" '"$INSTDIR\Boundary.exe" "%1"'
  !insertmacro TellExplorer

  WriteRegStr HKCU ${ENTRY} DisplayName Boundary
  WriteRegStr HKCU ${ENTRY} DisplayVersion ${VERSION}
  WriteRegStr HKCU ${ENTRY} DisplayIcon $INSTDIR\Boundary.exe
  WriteRegStr HKCU ${ENTRY} UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU ${ENTRY} QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU ${ENTRY} NoModify 1
  WriteRegDWORD HKCU ${ENTRY} NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  RMDir $INSTDIR
  RMDir /r $LOCALAPPDATA\boundary-gui\matplotlib  ; the list of fonts
  RMDir $LOCALAPPDATA\boundary-gui  ; only if it holds no recovery copies
  Delete $SMPROGRAMS\Boundary.lnk
  Delete ${COMMAND}
  DeleteRegKey HKCU Software\Classes\.boundary
  DeleteRegKey HKCU ${PROJECT}
  DeleteRegKey HKCU ${ENTRY}
  !insertmacro TellExplorer
SectionEnd
