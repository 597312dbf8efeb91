"""The web app in which support leads review cases."""
