"""Records, errors and pure rules. Nothing here touches a file, a process or the clock."""
