#!/bin/sh
garden water "$1" --log /home/user/garden.log
