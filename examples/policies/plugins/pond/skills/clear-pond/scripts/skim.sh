#!/bin/sh
garden pond drain --log /home/builder/pond.log
