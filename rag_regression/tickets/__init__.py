"""The native ticket, the readers of helpdesk exports, and text cleaning."""
