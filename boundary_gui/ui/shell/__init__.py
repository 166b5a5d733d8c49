"""The main window: its menus, bars and notices, and the joining of all the other parts."""
