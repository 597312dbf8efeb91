"""The built-in assistant in a project: assembling, serving, tuning and watching it."""
